#include "gallery.h"
#include "tally.h"
#include <math.h>

enum { LONGEST_ID = 120 };

char *slug_of(const char *text, size_t longest) {
    GString *slug = g_string_new("");
    for (bool is_apart = false; *text && slug->len < longest; text++) {
        bool is_kept = g_ascii_isalnum(*text);
        if (is_kept && is_apart && slug->len) g_string_append_c(slug, '-');
        if (is_kept) g_string_append_c(slug, g_ascii_tolower(*text));
        is_apart = !is_kept;
    }
    return g_string_free(slug, false);
}

/* A slug has no double hyphen, so a numbered id cannot be another's. */
static char *id_of(gallery *self, const char *sort, const char *title) {
    g_autofree char *slug = slug_of(title, LONGEST_ID), *id = text_of("%s-%s", sort, slug);
    tally_add(self->ids, id, 1);
    double uses = tally_of(self->ids, id);
    return uses > 1 ? text_of("%s--%.0f", id, uses) : g_steal_pointer(&id);
}

static json_t *head_of(gallery *self, const char *sort, const subject *about, const char *what,
                       const char *method) {
    g_autoptr(GString) title = g_string_new(what);
    title->str[0] = g_ascii_toupper(title->str[0]);
    if (about->label) g_string_append_printf(title, ": %s", about->label);
    if (about->heap) g_string_append_printf(title, ", heap %s", about->heap);
    g_autofree char *id = id_of(self, sort, title->str),
                    *caption = caption_of(self->whole, about, method);
    return must_have(json_pack("{ss ss ss ss ss? ss?}", "id", id, "title", title->str, "caption",
                               caption, "section", about->section, "workload", about->experiment,
                               "heap", about->heap));
}

json_t *add_table(gallery *self, const subject *about, const char *title, const char *method) {
    json_t *table = head_of(self, "table", about, title, method);
    json_object_update_new(table, json_pack("{s[] s[]}", "columns", "rows"));
    json_array_append_new(self->tables, table);
    return table;
}

static json_t *with_unit(const char *title, const char *unit) {
    return unit && *unit ? json_sprintf("%s (%s)", title, unit) : json_string(title);
}

static json_t *of_axis(axis self) {
    return json_pack("{so sb}", "label", with_unit(self.title, self.unit), "log",
                     self.is_logarithmic);
}

json_t *add_chart(gallery *self, const subject *about, const char *title, const char *method,
                  const char *kind, axis x, axis y) {
    json_t *chart = head_of(self, "chart", about, title, method);
    json_object_update_new(chart, json_pack("{ss so so s[]}", "kind", kind, "x", of_axis(x), "y",
                                            of_axis(y), "series"));
    json_array_append_new(self->charts, chart);
    return chart;
}

void add_heading(json_t *table, const char *title, const char *unit) {
    json_array_append_new(json_object_get(table, "columns"), with_unit(title, unit));
}

json_t *add_table_row(json_t *table, const char *name) {
    json_t *row = json_pack("[s]", name);
    json_array_append_new(json_object_get(table, "rows"), row);
    return row;
}

void add_cell(json_t *row, estimate figure, const char *if_unknown) {
    g_autofree char *text = text_of_estimate(figure, if_unknown);
    json_array_append_new(row, json_string(text));
}

void add_category(json_t *chart, const char *name) {
    json_t *x = json_object_get(chart, "x");
    if (!json_object_get(x, "categories")) json_object_set_new(x, "categories", json_array());
    json_array_append_new(json_object_get(x, "categories"), json_string(name));
}

static json_t *points_of(json_t *chart, const char *name) {
    json_t *all = json_object_get(chart, "series");
    for (size_t i = json_array_size(all); i--;)
        if (g_str_equal(text_at(json_array_get(all, i), "name"), name))
            return json_object_get(json_array_get(all, i), "points");
    json_t *points = json_array();
    json_array_append_new(all, json_pack("{ss so}", "name", name, "points", points));
    return points;
}

void add_series(json_t *chart, const char *name) { points_of(chart, name); }

static json_t *of_end(double value) { return isfinite(value) ? json_real(value) : json_null(); }

void add_point(json_t *chart, const char *series, double x, estimate y) {
    bool is_logarithmic = json_is_true(json_object_get(json_object_get(chart, "y"), "log"));
    if (!isfinite(y.value) || (is_logarithmic && y.value <= 0)) return;
    json_array_append_new(points_of(chart, series),
                          json_pack("{sf sf so so}", "x", x, "y", y.value, "low", of_end(y.low),
                                    "high", of_end(y.high)));
}

void explain_if_empty(json_t *chart, const char *reason) {
    json_t *all = json_object_get(chart, "series");
    for (size_t i = 0; i < json_array_size(all); i++)
        if (json_array_size(json_object_get(json_array_get(all, i), "points"))) return;
    json_array_clear(all);
    set_text(chart, "empty", reason);
}
