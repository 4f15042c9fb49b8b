#include "page_summary.h"
#include <math.h>

static json_t *of_number(double value) { return isfinite(value) ? json_real(value) : json_null(); }

static json_t *of_estimate(estimate figure) {
    return isfinite(figure.value)
               ? json_pack("[foo]", figure.value, of_number(figure.low), of_number(figure.high))
               : json_null();
}

static json_t *of_means(const sample *samples, size_t count) {
    json_t *means = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(means, of_estimate(sample_mean(&samples[i])));
    return means;
}

/* [mean, change, verdict] for each metric. */
static json_t *of_metrics(const group *self) {
    json_t *all = json_array();
    for (const metric *each = metrics; each < metrics + METRICS; each++) {
        comparison change = compare_with_baseline(self, each->figure);
        json_array_append_new(all, json_pack("[oos?]", of_estimate(estimate_of(self, each->figure)),
                                             of_estimate(change.percent), change.verdict));
    }
    return all;
}

static json_t *of_nodes(const node_table *self) {
    json_t *rows = json_array();
    for (size_t i = 0; i < self->count; i++)
        json_array_append_new(rows, json_pack("{sI so}", "node", self->rows[i].number, "figures",
                                              of_means(self->rows[i].figures, NODE_METRICS)));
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
        {"histories", of_histories(&self->histories)},
        {"baseline",
         base ? json_pack("{ss sI}", "series", base->series, "runs", (json_int_t)base->runs)
              : json_null()},
        {"metrics", of_metrics(self)},
        {"simulated", json_boolean(self->simulated)},
        {"nodes", of_nodes(&self->nodes)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        json_object_set_new(object, members[i].key, must_have(members[i].value));
    return object;
}

json_t *page_summary_of(const report *self) {
    json_t *columns = json_array(), *groups = json_array();
    for (const metric *each = metrics; each < metrics + METRICS; each++)
        json_array_append_new(columns, json_pack("{ss ss ss}", "name", each->name, "title",
                                                 each->title, "unit", each->unit));
    for (size_t i = 0; i < self->group_count; i++)
        json_array_append_new(groups, of_group(self->groups[i]));
    return json_pack("{ss sI sO sO so so so}", "version", LULL_VERSION, "runs",
                     (json_int_t)self->runs, "setups", self->setups, "skipped", self->skipped,
                     "metrics", columns, "groups", groups, "node_metrics", of_node_metrics());
}
