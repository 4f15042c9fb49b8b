#include "page_summary.h"
#include <math.h>

static json_t *of_number(double value) { return isfinite(value) ? json_real(value) : json_null(); }

static json_t *of_estimate(estimate figure) {
    return isfinite(figure.value)
               ? json_pack("[foo]", figure.value, of_number(figure.low), of_number(figure.high))
               : json_null();
}

static json_t *of_curve(const sample *points, size_t count, estimate (*mean)(const sample *)) {
    json_t *curve = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(curve, of_estimate(mean(&points[i])));
    return curve;
}

static json_t *of_metrics(const group *self) {
    json_t *all = json_object();
    for (const metric *each = metrics; each < metrics + METRICS; each++) {
        comparison change = compare_with_baseline(self, each->figure);
        json_object_set_new(all, each->name,
                            json_pack("{so so ss?}", "mean",
                                      of_estimate(estimate_of(self, each->figure)), "change",
                                      of_estimate(change.percent), "verdict", change.verdict));
    }
    return all;
}

static json_t *of_nodes(const node_table *self) {
    json_t *rows = json_array();
    for (size_t i = 0; i < self->count; i++)
        json_array_append_new(
            rows, json_pack("{sI so}", "node", self->rows[i].number, "figures",
                            of_curve(self->rows[i].figures, NODE_METRICS, sample_mean)));
    return rows;
}

static json_t *of_node_metrics(void) {
    json_t *columns = json_array();
    for (const node_metric *each = node_metrics; each < node_metrics + NODE_METRICS; each++)
        json_array_append_new(columns,
                              json_pack("{ss sb}", "title", each->title, "is_size", each->is_size));
    return columns;
}

static json_t *of_histories(const history_shelf *shelf) {
    json_t *runs = json_array();
    for (const history *each = shelf->runs; each < shelf->runs + shelf->count; each++)
        json_array_append_new(runs, json_pack("{sI sI sb sb}", "repeat", each->repeat, "longest_ns",
                                              each->longest_ns, "has_map", each->cells > 0,
                                              "has_choices", each->chosen_regions > 0));
    return runs;
}

static json_t *of_group(const group *self) {
    const group *base = self->baseline;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"experiment", json_string(self->experiment)},
        {"series", json_string(self->series)},
        {"heap", json_string(self->heap)},
        {"heap_bytes", json_integer(self->heap_bytes)},
        {"target_ns", json_integer(self->target_ns)},
        {"runs", json_integer((json_int_t)self->runs)},
        {"failures", json_incref(self->failures)},
        {"events_dropped", json_real(self->events_dropped)},
        {"saturated", json_integer((json_int_t)self->saturated)},
        {"disturbed", json_integer((json_int_t)self->disturbed)},
        {"barrier_shape", json_string(self->barrier_shape ? self->barrier_shape : "")},
        {"open_loop", json_boolean(self->open_loop)},
        {"has_pause_cpu", json_boolean(self->has_pause_cpu)},
        {"histories", of_histories(&self->histories)},
        {"baseline",
         base ? json_pack("{ss sI}", "series", base->series, "runs", (json_int_t)base->runs)
              : json_null()},
        {"metrics", of_metrics(self)},
        {"simulated", json_boolean(self->simulated)},
        {"nodes", of_nodes(&self->nodes)},
        {"lbo_wall", of_estimate(self->overhead[WALL])},
        {"lbo_cpu", of_estimate(self->overhead[CPU])},
        {"pause_curve", of_curve(self->figures + PAUSE_CURVE, LEVELS, sample_mean)},
        {"latency_curve", of_curve(self->figures + LATENCY_CURVE, LEVELS, sample_mean)},
        {"utilisation_curve",
         of_curve(self->figures + UTILISATION_CURVE, WINDOWS, sample_mean_percentage)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        json_object_set_new(object, members[i].key, must_have(members[i].value));
    return object;
}

json_t *page_summary_of(const report *self) {
    json_t *levels = json_array(), *windows = json_array(), *columns = json_array(),
           *groups = json_array();
    for (size_t i = 0; i < LEVELS; i++)
        json_array_append_new(levels, json_real(level_per_million[i] / 1e4));
    for (size_t i = 0; i < WINDOWS; i++) json_array_append_new(windows, json_integer(window_ns(i)));
    for (const metric *each = metrics; each < metrics + METRICS; each++)
        json_array_append_new(columns, json_pack("{ss ss ss}", "name", each->name, "title",
                                                 each->title, "unit", each->unit));
    for (size_t i = 0; i < self->group_count; i++)
        json_array_append_new(groups, of_group(self->groups[i]));
    return json_pack("{ss sI sO sO so so so so so}", "version", LULL_VERSION, "runs",
                     (json_int_t)self->runs, "setups", self->setups, "skipped", self->skipped,
                     "levels", levels, "windows_ns", windows, "metrics", columns, "groups", groups,
                     "node_metrics", of_node_metrics());
}
