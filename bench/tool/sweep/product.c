#include "product.h"
#include "entries.h"
#include "lists.h"
#include "tool/program/plan.h"
#include "values.h"
#include <stdio.h>

enum { MAX_POINTS = 100000 };

/* The options that one workload under one collector has. */
typedef struct tables {
    const lull_option *run, *workload, *heap, *collector;
} tables;

void refuse_too_many(size_t count) {
    if (count > MAX_POINTS) quit(EXIT_USAGE, "the lists have over %d combinations", MAX_POINTS);
}

/* Replaces each point with one for each distinct value in the list. */
static GPtrArray *multiply(const product *self, GPtrArray *points, const lull_option *option,
                           const char *list, bool shapes_live_data) {
    GPtrArray *result = g_ptr_array_new_with_free_func(point_free);
    if (!json_object_get(self->labels, option->name))
        json_object_set_new(self->labels, option->name, json_object());
    g_auto(GStrv) items = list_items(list, option, self->split);
    g_autoptr(json_t) distinct =
        values_labelled(option, items, json_object_get(self->labels, option->name));
    refuse_too_many(points->len * json_object_size(distinct));
    for (guint i = 0; i < points->len; i++) {
        const char *value;
        json_t *label;
        json_object_foreach (distinct, value, label) {
            point *next = point_copy(points->pdata[i]);
            json_object_set(next->config, option->name, label);
            set_text(next->settings, option->name, value);
            if (shapes_live_data) set_text(next->live_settings, option->name, value);
            if (g_str_equal(option->name, "heap")) next->multiple = multiple_in(value);
            g_ptr_array_add(result, next);
        }
    }
    g_ptr_array_unref(points);
    return result;
}

static const char *list_for(const product *self, const lull_option *option) {
    const char *name;
    json_t *list;
    json_object_foreach (self->lists, name, list)
        if (lull_names_match(name, option->name)) return json_string_value(list);
    return NULL;
}

static bool shapes_live_data(const tables *has, const lull_option *table, const char *name) {
    return table == has->workload || (table == has->run && plan_shapes_live_data(name));
}

static tables tables_of(const json_t *settings) {
    const char *workload = text_at(settings, "workload"),
               *collector = text_at(settings, "collector");
    if (!is_of_program(settings))
        return (tables){plan_options, workload_named(workload)->options, plan_heap_options(),
                        is_stock(collector) ? stock_options
                                            : lull_collector_options(collector_or_die(collector))};
    tables has = {program_options, suite_find(workload) ? suite_find(workload)->options : NULL,
                  plan_heap_options()};
    if (is_stock(collector))
        has.collector = stock_options;
    else if (collector && !is_foreign(collector))
        has.collector = lull_collector_options(collector_or_die(collector));
    return has;
}

/* The tool itself holds its pauses against the target, and buffers them. */
static bool is_withheld_from_stock(const product *self, const char *name) {
    if (g_str_equal(name, "pause-target") || g_str_equal(name, "event-buffer")) return false;
    if (!json_object_get(self->withheld, name))
        fprintf(stderr, "lull: " STOCK " has no use for --%s, and runs without it\n", name);
    json_object_set_new(self->withheld, name, json_null());
    return true;
}

static bool is_the_tools(const char *name) {
    for (const lull_workload *const *each = lull_general_workloads; *each; each++)
        if ((*each)->options && lull_option_find((*each)->options, name)) return true;
    const lull_option *all[] = {plan_options, program_options, input_options, stock_options,
                                plan_heap_options()};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (lull_option_find(all[i], name)) return true;
    return false;
}

static GPtrArray *multiply_for_policy(const product *self, GPtrArray *points,
                                      const lull_option *option) {
    json_object_set_new(self->known, option->name, json_null());
    json_object_set_new(self->of_policies, option->name, json_null());
    const char *list = list_for(self, option);
    return list ? multiply(self, points, option, list, false) : points;
}

/* A module's options multiply only the points that have it, as a collector's do. */
static GPtrArray *multiply_by_modules(const product *self, GPtrArray *points,
                                      lull_policy_kind kind) {
    GPtrArray *result = g_ptr_array_new_with_free_func(point_free);
    for (guint i = 0; i < points->len; i++) {
        const lull_policy *module = point_policy(points->pdata[i], kind);
        request_refuse_names(self->given, module);
        GPtrArray *variants = g_ptr_array_new_with_free_func(point_free);
        g_ptr_array_add(variants, point_copy(points->pdata[i]));
        for (const lull_option *row = module ? module->options : NULL; row && row->name; row++)
            if (!text_at(((point *)points->pdata[i])->settings, row->name))
                variants = multiply_for_policy(self, variants, row);
        g_ptr_array_extend_and_steal(result, variants);
        refuse_too_many(result->len);
    }
    g_ptr_array_unref(points);
    return result;
}

/* A collector that is not known here may have any kind of policy, as the default one has. */
static GPtrArray *multiply_by_policies(const product *self, GPtrArray *points,
                                       bool collector_is_known) {
    const lull_option *choosers = lull_collector_options(collector_or_die(DEFAULT_COLLECTOR));
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++) {
        if (!collector_is_known)
            points = multiply_for_policy(self, points,
                                         lull_option_find(choosers, lull_policy_kind_name(kind)));
        points = multiply_by_modules(self, points, kind);
    }
    return points;
}

/* Its options are not known here, so it gets each list that may be one of them, as text. */
static GPtrArray *multiply_for_unknown_collector(const product *self, GPtrArray *points) {
    const char *name;
    json_t *list;
    json_object_foreach (self->lists, name, list) {
        if (is_the_tools(name) || json_object_get(self->of_policies, name)) continue;
        json_object_set_new(self->known, name, json_null());
        lull_option option = {name, LULL_OPTION_TEXT, .default_text = "none"};
        const char *text = json_string_value(list);
        points = multiply(self, points, &option, *text ? text : "on", false);
    }
    return points;
}

GPtrArray *points_of_pair(const product *self, point *pair) {
    tables has = tables_of(pair->settings);
    GPtrArray *points = g_ptr_array_new_with_free_func(point_free);
    g_ptr_array_add(points, pair);
    const lull_option *all[] = {has.run, has.workload, has.heap, has.collector};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        for (const lull_option *option = all[i]; option && option->name; option++) {
            json_object_set_new(self->known, option->name, json_null());
            const char *list = list_for(self, option);
            if (!list || (has.collector == stock_options && all[i] == has.heap &&
                          is_withheld_from_stock(self, option->name)))
                continue;
            points =
                multiply(self, points, option, list, shapes_live_data(&has, all[i], option->name));
        }
    }
    points = multiply_by_policies(self, points, has.collector);
    return has.collector ? points : multiply_for_unknown_collector(self, points);
}
