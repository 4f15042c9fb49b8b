/* The report as RFC 4180 CSV: one row for each metric of each group. */
#include "report.h"
#include "tally.h"
#include <math.h>
#include <string.h>

/* An apostrophe keeps a spreadsheet from taking the text for a formula. */
static void print_last_text(const char *text, FILE *out) {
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
    print_last_text(text, out);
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
    fprintf(out, "%zu,%zu,", self->runs, self->failed);
    print_number(tally_of(json_object_get(self->failures, "out-of-memory"), "count"), out);
    print_number(tally_of(json_object_get(self->failures, "timeout"), "count"), out);
    print_number(self->events_dropped, out);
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
    print_last_text(self->barrier_shape ? self->barrier_shape : "", out);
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

void print_csv(const report *self, FILE *out) {
    static const char *const overheads[CLOCKS] = {"lbo_wall", "lbo_cpu"};
    fputs("workload,collector,heap,heap_bytes,build,host,runs,failed,out_of_memory,timed_out,"
          "events_dropped,metric,mean,low,high,baseline,baseline_runs,change,change_low,"
          "change_high,verdict,saturated,disturbed,barrier_shape\r\n",
          out);
    for (size_t i = 0; i < self->group_count; i++) {
        const group *row = self->groups[i];
        for (const metric *each = metrics; each < metrics + METRICS; each++)
            print_row(self, row, each->name, estimate_of(row, each->figure),
                      compare_with_baseline(row, each->figure), out);
        for (size_t clock = 0; clock < CLOCKS; clock++)
            print_row(self, row, overheads[clock], row->overhead[clock], (comparison){0}, out);
        print_nodes(self, row, out);
    }
}
