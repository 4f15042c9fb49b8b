/* Decides which experiments stand side by side. */
#include "overview.h"

static void free_selection(void *groups) { g_ptr_array_unref(groups); }

static void free_overview(void *owned) {
    overview *self = owned;
    for (guint i = 0; i < self->rows->len; i++) {
        g_ptr_array_unref(row_at(self, i)->groups);
        g_free(row_at(self, i)->cells);
    }
    g_array_unref(self->rows);
    g_ptr_array_unref(self->columns);
    g_ptr_array_unref(self->groups);
    g_ptr_array_unref(self->omitted);
    g_free(self);
}

/* A rate sets wall time and makes threads spin, which would pull every ratio of times to 1. */
static bool applies(size_t figure, const selection *experiment) {
    if (figure == LONGEST_LOSS) return true;
    return any_open_loop(experiment) == (figure == LATENCY_CURVE + LEVEL_99);
}

static bool has_heap(const selection *experiment, const char *heap) {
    g_autoptr(GPtrArray) heaps = heaps_of(experiment);
    return g_ptr_array_find_with_equal_func(heaps, heap, g_str_equal, NULL);
}

static bool has_contender(const selection *groups, const char *name) {
    for (guint i = 0; i < groups->len; i++)
        if (g_str_equal(group_at(groups, i)->contender, name)) return true;
    return false;
}

static void add_column(overview *self, selection *experiment) {
    if (!applies(self->figure->figure, experiment)) return;
    if (self->heap && !has_heap(experiment, self->heap)) return;
    g_autoptr(selection) column =
        self->heap ? selection_at_heap(experiment, self->heap) : g_ptr_array_ref(experiment);
    if (self->baseline && !has_contender(column, self->baseline)) {
        g_ptr_array_add(self->omitted, column->pdata[0]);
        return;
    }
    g_ptr_array_extend(self->groups, column, NULL, NULL);
    g_ptr_array_add(self->columns, g_ptr_array_ref(column));
}

static void add_at_heap(GPtrArray *all, const report *whole, const GPtrArray *experiments,
                        const char *heap) {
    static const size_t figures[] = {WALL, CPU, LATENCY_CURVE + LEVEL_99, LONGEST_LOSS};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        overview *self = g_new(overview, 1);
        *self = (overview){.figure = metric_of(figures[i]),
                           .heap = heap,
                           .baseline = whole->baseline,
                           .simulated = group_at(experiments->pdata[0], 0)->simulated,
                           .columns = g_ptr_array_new_with_free_func(free_selection),
                           .groups = g_ptr_array_new(),
                           .omitted = g_ptr_array_new(),
                           .rows = g_array_new(false, false, sizeof(overview_row))};
        for (guint each = 0; each < experiments->len; each++)
            add_column(self, experiments->pdata[each]);
        overview_normalise(self);
        if (self->columns->len)
            g_ptr_array_add(all, self);
        else
            free_overview(self);
    }
}

static void add_overviews(GPtrArray *all, const report *whole, bool simulated) {
    g_autoptr(GPtrArray) experiments = g_ptr_array_new_with_free_func(free_selection);
    g_autoptr(selection) groups = g_ptr_array_new();
    bool has_one_heap_each = true;
    for (size_t first = 0, end; first < whole->group_count; first = end) {
        end = experiment_end(whole, first);
        if (whole->groups[first]->simulated != simulated) continue;
        selection *experiment = selection_of(whole, first, end);
        g_autoptr(GPtrArray) own = heaps_of(experiment);
        has_one_heap_each &= own->len == 1;
        g_ptr_array_add(experiments, experiment);
        g_ptr_array_extend(groups, experiment, NULL, NULL);
    }
    g_autoptr(GPtrArray) heaps = heaps_of(groups);
    if (has_one_heap_each && heaps->len > 1) {
        add_at_heap(all, whole, experiments, NULL);
        return;
    }
    for (guint i = 0; i < heaps->len; i++) add_at_heap(all, whole, experiments, heaps->pdata[i]);
}

GPtrArray *overviews_of(const report *whole) {
    GPtrArray *all = g_ptr_array_new_with_free_func(free_overview);
    add_overviews(all, whole, false);
    add_overviews(all, whole, true);
    return all;
}
