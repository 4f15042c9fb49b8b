/* An overview as a table and as bars. */
#include "gallery.h"

enum { MOST_NAMED = 12, MOST_BARS = 400 };

static bool has_mean(const overview *self) { return self->columns->len > 1; }

static const group *first_in(const overview *self, size_t column) {
    const selection *groups = self->columns->pdata[column];
    return group_at(groups, groups->len - 1);
}

static char *heading_of(const overview *self, size_t column) {
    const group *each = first_in(self, column);
    return self->heap ? g_strdup(each->label) : text_of("%s (%s)", each->label, each->heap);
}

/* The options that the rows' names leave out belong to the workload. */
static void tell_options(GString *text, const group *each) {
    g_string_append(text, each->experiment);
    const char *name;
    json_t *value;
    json_object_foreach (each->tuning, name, value) {
        g_autofree char *option = text_of(" %s=%s", name, json_string_value(value));
        if (!strstr(each->contender, option)) g_string_append(text, option);
    }
}

static void tell_workloads(GString *text, const overview *self) {
    for (guint i = 0; self->columns->len <= MOST_NAMED && i < self->columns->len; i++) {
        g_string_append(text, i ? "; " : " Workloads: ");
        tell_options(text, first_in(self, i));
        if (i + 1 == self->columns->len) g_string_append_c(text, '.');
    }
    if (!self->omitted->len) return;
    g_string_append(text, " Left out, since the baseline was not run there: ");
    for (guint i = 0; i < MIN(self->omitted->len, MOST_NAMED); i++)
        g_string_append_printf(text, "%s%s", i ? "; " : "", group_at(self->omitted, i)->label);
    g_string_append(text, self->omitted->len > MOST_NAMED ? "; and more." : ".");
}

static char *method_of(const overview *self) {
    GString *text = g_string_new("Each mean is divided by ");
    if (self->baseline)
        g_string_append_printf(text, "that of %s, with Fieller's interval", self->baseline);
    else
        g_string_append(text, "the least above zero in its workload, which is taken as fixed");
    g_string_append(text, "; lower is better.");
    if (has_mean(self))
        g_string_append(text, " The geometric mean is given only for a collector with a figure for "
                              "every workload. Its interval covers the noise between runs, and "
                              "not the choice of workloads.");
    tell_workloads(text, self);
    return g_string_free(text, false);
}

static void fill_table(json_t *table, const overview *self) {
    add_heading(table, "collector", NULL);
    if (has_mean(self)) add_heading(table, "geomean", NULL);
    for (guint column = 0; column < self->columns->len; column++) {
        g_autofree char *heading = heading_of(self, column);
        add_heading(table, heading, NULL);
    }
    for (guint i = 0; i < self->rows->len; i++) {
        const overview_row *row = row_at(self, i);
        json_t *cells = add_table_row(table, row->contender);
        if (has_mean(self)) add_cell(cells, row->geomean.is, row->geomean.lacking);
        for (guint column = 0; column < self->columns->len; column++)
            add_cell(cells, row->cells[column].is, row->cells[column].lacking);
    }
}

/* Where the bars would be too thin to see, only the means are drawn. */
static void fill_chart(json_t *chart, const overview *self) {
    bool is_crowded = has_mean(self) && self->columns->len * self->rows->len > MOST_BARS;
    guint shown = is_crowded ? 0 : self->columns->len;
    for (guint column = 0; column < shown; column++) {
        g_autofree char *heading = heading_of(self, column);
        add_category(chart, heading);
    }
    if (has_mean(self)) add_category(chart, "geomean");
    for (guint i = 0; i < self->rows->len; i++) {
        const overview_row *row = row_at(self, i);
        add_series(chart, row->contender);
        for (guint column = 0; column < shown; column++)
            add_point(chart, row->contender, column, row->cells[column].is);
        if (has_mean(self)) add_point(chart, row->contender, shown, row->geomean.is);
    }
    explain_if_empty(chart, "No collector has a figure here; the table says why.");
}

void exhibit_overview(gallery *self, const overview *which) {
    subject about = {"overview", .heap = which->heap, .groups = which->groups};
    const char *base = which->baseline ? which->baseline : "the best";
    g_autofree char *method = method_of(which), *unit = text_of("relative to %s", base),
                    *title = text_of("%s %s%s", which->figure->title, unit,
                                     which->simulated ? " [simulated]" : "");
    fill_table(add_table(self, &about, title, method), which);
    fill_chart(add_chart(self, &about, title, method, "bars", (axis){"workload"},
                         (axis){which->figure->title, unit}),
               which);
}
