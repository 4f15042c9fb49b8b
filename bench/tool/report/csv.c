/* The report as RFC 4180 CSV: one row for each metric of each group, and for each geometric
 * mean. */
#include "csv.h"
#include "overview.h"
#include "tally.h"
#include <math.h>
#include <string.h>

/* An apostrophe keeps a spreadsheet from taking the text for a formula. */
void print_csv_text(const char *text, FILE *out) {
    fputc('"', out);
    const char *first = text + strspn(text, " \t\r\n");
    if (*first && strchr("=+-@", *first)) fputc('\'', out);
    for (; *text; text++) {
        if (*text == '"') fputc('"', out);
        fputc(*text, out);
    }
    fputc('"', out);
}

static void print_text(const char *text, FILE *out) {
    print_csv_text(text, out);
    fputc(',', out);
}

static void print_number(double value, FILE *out) {
    if (isfinite(value)) fprintf(out, "%.9g", value);
    fputc(',', out);
}

static void print_estimate(estimate figure, FILE *out) {
    print_number(figure.value, out);
    print_number(figure.low, out);
    print_number(figure.high, out);
}

static void print_counts(const group *self, FILE *out) {
    fprintf(out, "%zu,%zu,", self->runs, self->failed);
    print_number(tally_of(json_object_get(self->failures, "out-of-memory"), "count"), out);
    print_number(tally_of(json_object_get(self->failures, "timeout"), "count"), out);
    print_number(self->events_dropped, out);
}

static void print_group(const report *whole, const group *self, FILE *out) {
    const json_t *setup = json_array_get(whole->setups, self->setup);
    const char *host =
        json_string_value(json_object_get(json_object_get(setup, "machine"), "host"));
    print_text(self->experiment, out);
    print_text(self->series, out);
    print_text(self->heap, out);
    fprintf(out, "%lld,", self->heap_bytes);
    print_text(json_string_value(json_object_get(setup, "build")), out);
    print_text(host ? host : "", out);
    print_counts(self, out);
}

static void print_row(const report *whole, const group *self, const char *name, estimate figure,
                      comparison change, FILE *out) {
    print_group(whole, self, out);
    print_text(name, out);
    print_estimate(figure, out);
    if (change.verdict) {
        print_text(self->baseline->series, out);
        fprintf(out, "%zu,", self->baseline->runs);
        print_estimate(change.percent, out);
        fprintf(out, "%s,", change.verdict);
    } else {
        fputs(",,,,,,", out);
    }
    fprintf(out, "%zu,%zu,", self->saturated, self->disturbed);
    print_csv_text(self->barrier_shape ? self->barrier_shape : "", out);
    fputs("\r\n", out);
}

static void print_nodes(const report *whole, const group *self, FILE *out) {
    for (size_t i = 0; i < self->nodes.count; i++) {
        const struct node_row *node = &self->nodes.rows[i];
        for (size_t figure = 0; figure < NODE_METRICS; figure++) {
            char name[64];
            snprintf(name, sizeof name, "node%lld_%s", node->number, node_metrics[figure].name);
            print_row(whole, self, name, sample_mean(&node->figures[figure]), (comparison){0}, out);
        }
    }
}

static void print_counters(const report *whole, const group *self, FILE *out) {
    for (size_t i = 0; i < self->counters.count; i++) {
        const counter *each = &self->counters.rows[i];
        g_autofree char *name = g_strjoin("_", each->source == OF_MACHINE ? "perf" : "counter",
                                          each->name, each->phase, NULL);
        const counter *base =
            is_comparable(self) ? counter_table_find(&self->baseline->counters, each) : NULL;
        print_row(whole, self, name, sample_mean(&each->values),
                  base ? compare_samples(&each->values, &base->values) : (comparison){0}, out);
    }
}

/* The counts of runs of several groups, added up. The caller releases its failures. */
static group total_of(const selection *groups) {
    group total = {.failures = json_object()};
    for (guint i = 0; i < groups->len; i++) {
        const group *each = group_at(groups, i);
        total.runs += each->runs;
        total.failed += each->failed;
        total.events_dropped += each->events_dropped;
        total.saturated += each->saturated;
        total.disturbed += each->disturbed;
        const char *outcome;
        json_t *failure;
        json_object_foreach (each->failures, outcome, failure)
            tally_add(member_of(total.failures, outcome), "count", tally_of(failure, "count"));
    }
    return total;
}

static void print_geomean(const overview *table, const overview_row *row, FILE *out) {
    group total = total_of(row->groups);
    print_text(table->simulated ? "geomean [simulated]" : "geomean", out);
    print_text(row->contender, out);
    print_text(table->heap ? table->heap : "", out);
    fputs(",,,", out);
    print_counts(&total, out);
    print_text(table->figure->name, out);
    print_estimate(row->geomean.is, out);
    print_text(table->baseline ? table->baseline : "best", out);
    fputc(',', out);
    if (table->baseline && row != row_at(table, 0) && !row->geomean.lacking) {
        print_estimate(estimate_excess(row->geomean.is, 1), out);
        fprintf(out, "%s,", verdict_on(row->geomean.is));
    } else {
        fputs(",,,,", out);
    }
    fprintf(out, "%zu,%zu,\r\n", total.saturated, total.disturbed);
    json_decref(total.failures);
}

static void print_geomeans(const report *whole, FILE *out) {
    g_autoptr(GPtrArray) overviews = overviews_of(whole);
    for (guint i = 0; i < overviews->len; i++) {
        const overview *table = overviews->pdata[i];
        for (guint row = 0; table->columns->len > 1 && row < table->rows->len; row++)
            print_geomean(table, row_at(table, row), out);
    }
}

void print_csv(const report *self, FILE *out) {
    static const char *const overheads[CLOCKS] = {"lbo_wall", "lbo_cpu"};
    fputs("workload,collector,heap,heap_bytes,build,host,runs,failed,out_of_memory,timed_out,"
          "events_dropped,metric,mean,low,high,baseline,baseline_runs,change,change_low,"
          "change_high,verdict,saturated,disturbed,barrier_shape\r\n",
          out);
    for (size_t i = 0; i < self->group_count; i++) {
        const group *row = self->groups[i];
        for (const metric *each = metrics; each < metrics + ALL_METRICS; each++)
            print_row(self, row, each->name, estimate_of(row, each->figure),
                      compare_with_baseline(row, each->figure), out);
        for (size_t clock = 0; clock < CLOCKS; clock++)
            print_row(self, row, overheads[clock], row->overhead[clock], (comparison){0}, out);
        print_nodes(self, row, out);
        print_counters(self, row, out);
    }
    print_geomeans(self, out);
}
