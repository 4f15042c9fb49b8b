/* The report as a page: the embedded parts around blocks of JSON. A group's single pauses have
 * blocks of their own, which the page parses only when it shows them. */
#include "assets.h"
#include "report.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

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
        {"chooses_regions", json_boolean(self->history_has_choices)},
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

static json_t *of_report(const report *self) {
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

/* Without any '<', no name can end the element or start another. */
static void print_block(const char *name, size_t index, const char *json, FILE *out) {
    fprintf(out, "<script type=\"application/json\" id=\"%s-%zu\">", name, index);
    for (const char *angle; (angle = strchr(json, '<')); json = angle + 1) {
        fwrite(json, 1, (size_t)(angle - json), out);
        fputs("\\u003c", out);
    }
    fprintf(out, "%s</script>\n", json);
}

static void print_value(const char *name, size_t index, json_t *value, FILE *out) {
    char *json = must_have(json_dumps(must_have(value), JSON_COMPACT | JSON_REAL_PRECISION(9)));
    print_block(name, index, json, out);
    free(json);
    json_decref(value);
}

void print_page(const report *self, FILE *out) {
    fputs((const char *)page_start, out);
    print_value("report", 0, of_report(self), out);
    for (size_t i = 0; i < self->group_count; i++) {
        group *each = self->groups[i];
        if (!each->runs) continue;
        print_value("pauses", i, pause_pool_json(&each->pauses), out);
        print_value("stalls", i, pause_pool_json(&each->stalls), out);
        print_block("history", i, each->history, out);
    }
    fputs((const char *)page_end, out);
}
