/* Finds the options that were swept, and charts the main figures against each. */
#include "against.h"

static bool varies_in_some_series(const selection *groups, const char *option) {
    g_autoptr(json_t) first_values = json_object();
    for (guint i = 0; i < groups->len; i++) {
        const char *value = text_at(group_at(groups, i)->config, option);
        if (!value) continue;
        g_autofree char *series = series_without(group_at(groups, i), option);
        if (!text_at(first_values, series)) set_text(first_values, series, value);
        if (!g_str_equal(text_at(first_values, series), value)) return true;
    }
    return false;
}

static void chart_figures(gallery *self, const selection *groups, const char *option,
                          const char *heap) {
    static const size_t closed[] = {WALL, CPU, LOST_SHARE, LONGEST_LOSS},
                        open[] = {LATENCY_CURVE + LEVEL_99, LATENCY_CURVE + LEVEL_999,
                                  ACHIEVED_RATE, LONGEST_LOSS};
    const group *first = group_at(groups, 0);
    g_autofree char *label = label_without(first, option),
                    *work = experiment_without(first, option);
    bool is_work = json_object_get(first->work, option), is_open = any_open_loop(groups);
    subject about = {"axes", is_work ? NULL : first->experiment, heap, label, work, groups};
    /* Each thread makes its own steps, so wall time does not show how a collector scales. */
    if (g_str_equal(option, "threads") && !is_open)
        chart_against(self, about, option, quantity_of(THROUGHPUT));
    for (size_t i = 0; i < G_N_ELEMENTS(closed); i++)
        chart_against(self, about, option, quantity_of(is_open ? open[i] : closed[i]));
}

static void chart_each_heap(gallery *self, const selection *groups, const char *option) {
    g_autoptr(GPtrArray) heaps = heaps_of(groups);
    for (guint i = 0; i < heaps->len; i++) {
        g_autoptr(selection) there = selection_at_heap(groups, heaps->pdata[i]);
        if (varies_in_some_series(there, option))
            chart_figures(self, there, option, heaps->pdata[i]);
    }
}

/* Groups share a chart if their work differs in nothing but the option. */
static void exhibit_option(gallery *self, const char *option) {
    g_autoptr(json_t) families = json_object();
    for (size_t i = 0; i < self->whole->group_count; i++) {
        const group *each = self->whole->groups[i];
        g_autofree char *work = experiment_without(each, option),
                        *key = text_of("%d %s", !json_object_get(each->work, option), work);
        if (!json_object_get(families, key)) json_object_set_new(families, key, json_array());
        json_array_append_new(json_object_get(families, key), json_integer((json_int_t)i));
    }
    const char *key;
    json_t *members;
    json_object_foreach (families, key, members) {
        g_autoptr(selection) groups = g_ptr_array_new();
        for (size_t i = 0; i < json_array_size(members); i++)
            g_ptr_array_add(groups,
                            self->whole->groups[json_integer_value(json_array_get(members, i))]);
        chart_each_heap(self, groups, option);
    }
}

void exhibit_swept_options(gallery *self) {
    g_autoptr(json_t) options = json_object();
    for (size_t i = 0; i < self->whole->group_count; i++) {
        json_object_update(options, self->whole->groups[i]->distinction);
        json_object_update(options, self->whole->groups[i]->tuning);
    }
    const char *option;
    json_t *unused;
    json_object_foreach (options, option, unused) exhibit_option(self, option);
}
