/* The counters of collectors and policies, and the machine's counters by phase. */
#include "against.h"
#include <math.h>

enum { MOST_PHASES = 10 };

static const char own_method[] = "As the collector or its policy counted over the timed part.",
                  machine_method[] = "As perf_event_open counted over the timed part.";

/* One row for each thing that any of the groups counts. The caller frees the rows. */
static counter_table all_counted(const selection *groups) {
    GArray *rows = g_array_new(false, false, sizeof(counter));
    for (guint i = 0; i < groups->len; i++) {
        const counter_table *own = &group_at(groups, i)->counters;
        for (size_t row = 0; row < own->count; row++)
            if (!counter_table_find(&(counter_table){(void *)rows->data, rows->len},
                                    &own->rows[row]))
                g_array_append_val(rows, own->rows[row]);
    }
    size_t count = rows->len;
    return (counter_table){(void *)g_array_free(rows, false), count};
}

static estimate count_in(const group *each, const counter *like) {
    const counter *found = is_whole(each) ? counter_table_find(&each->counters, like) : NULL;
    return found ? sample_mean(&found->values) : (estimate){NAN, NAN, NAN};
}

static estimate count_of(const group *each, const quantity *self) {
    return count_in(each, self->counted);
}

static bool is_always_zero(const selection *groups, const counter *like) {
    double most = NAN;
    for (guint i = 0; i < groups->len; i++)
        most = fmax(most, fabs(count_in(group_at(groups, i), like).value));
    return most == 0;
}

void exhibit_counters(gallery *self, subject about) {
    counter_table all = all_counted(about.groups);
    about.section = "counters";
    for (size_t i = 0; i < all.count; i++) {
        const counter *each = &all.rows[i];
        if (each->phase || is_always_zero(about.groups, each)) continue;
        bool is_own = each->source == OF_COLLECTOR;
        g_autofree char *title = text_of("%s %s", is_own ? "counter" : "event", each->name);
        json_t *chart = chart_against(
            self, about, "heap",
            (quantity){title, "", is_own ? own_method : machine_method, count_of, .counted = each});
        if (!is_own) explain_if_empty(chart, "The machine has no such counter.");
    }
    g_free(all.rows);
}

static void add_counter_row(json_t *table, const selection *groups, const counter *like) {
    g_autofree char *name =
        like->phase ? text_of("%s in %s", like->name, like->phase) : g_strdup(like->name);
    json_t *cells = add_table_row(table, name);
    for (guint i = 0; i < groups->len; i++) {
        const group *each = group_at(groups, i);
        bool was_asked_for = counter_table_find(&each->counters, like);
        const char *unknown = like->source == OF_MACHINE ? "not on this machine" : "not counted";
        add_cell(cells, count_in(each, like),
                 each->failed    ? "failed"
                 : was_asked_for ? unknown
                                 : "n/a");
    }
}

static void tabulate(gallery *self, const subject *about, const counter_table *all,
                     counter_source source) {
    json_t *table = NULL;
    for (size_t i = 0; i < all->count; i++) {
        if (all->rows[i].source != source) continue;
        if (!table) {
            table = source == OF_COLLECTOR
                        ? add_table(self, about, "counters", own_method)
                        : add_table(self, about, "events by phase", machine_method);
            add_heading(table, "counter", NULL);
            for (guint column = 0; column < about->groups->len; column++)
                add_heading(table, group_at(about->groups, column)->series, NULL);
        }
        add_counter_row(table, about->groups, &all->rows[i]);
    }
}

typedef struct phase {
    const counter *counted;
    double size; /* The most that any group counted in it. */
} phase;

static int largest_first(const void *left, const void *right) {
    const phase *a = left, *b = right;
    return (a->size < b->size) - (a->size > b->size);
}

static GArray *phases_of(const selection *groups, const counter_table *all, const char *event) {
    GArray *phases = g_array_new(false, false, sizeof(phase));
    for (size_t row = 0; row < all->count; row++) {
        phase each = {&all->rows[row], 0};
        if (each.counted->name != event || !each.counted->phase) continue;
        for (guint i = 0; i < groups->len; i++)
            each.size = fmax(each.size, count_in(group_at(groups, i), each.counted).value);
        g_array_append_val(phases, each);
    }
    g_array_sort(phases, largest_first);
    return phases;
}

/* Phases are not independent, so their intervals give none for their sum. */
static estimate sum_of_smaller(const group *each, const GArray *phases) {
    double sum = NAN;
    for (guint rank = MOST_PHASES; rank < phases->len; rank++) {
        double count = count_in(each, g_array_index(phases, phase, rank).counted).value;
        if (!isnan(count)) sum = isnan(sum) ? count : sum + count;
    }
    return (estimate){sum, NAN, NAN};
}

static void chart_phases(gallery *self, const subject *about, const counter_table *all,
                         const char *event) {
    const selection *groups = about->groups;
    g_autoptr(GArray) phases = phases_of(groups, all, event);
    if (!phases->len) return;
    g_autofree char *title = text_of("event %s by phase", event);
    json_t *chart = add_chart(self, about, title, machine_method, "stacked", (axis){"collector"},
                              (axis){event});
    for (guint i = 0; i < groups->len; i++) add_category(chart, group_at(groups, i)->series);
    for (guint rank = 0; rank < MIN(phases->len, MOST_PHASES); rank++) {
        const counter *part = g_array_index(phases, phase, rank).counted;
        for (guint i = 0; i < groups->len; i++)
            add_point(chart, part->phase, i, count_in(group_at(groups, i), part));
    }
    for (guint i = 0; i < groups->len; i++)
        add_point(chart, "other", i, sum_of_smaller(group_at(groups, i), phases));
    explain_if_empty(chart, "No configuration counted this in all of its runs.");
}

void exhibit_counter_tables(gallery *self, subject about) {
    counter_table all = all_counted(about.groups);
    about.section = "counters";
    tabulate(self, &about, &all, OF_COLLECTOR);
    tabulate(self, &about, &all, OF_MACHINE);
    for (size_t i = 0; i < all.count; i++)
        if (all.rows[i].source == OF_MACHINE && !all.rows[i].phase)
            chart_phases(self, &about, &all, all.rows[i].name);
    g_free(all.rows);
}
