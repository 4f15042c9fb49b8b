/* The report for a terminal. */
#include "report.h"
#include "tally.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CELL = 25 };

static void print_padded(const char *text, size_t width, FILE *out) {
    print_plain(text, out);
    for (size_t length = strlen(text); length < width + 2; length++) fputc(' ', out);
}

/* The metrics that fit a line. Under a fixed rate, latency says what wall time cannot. */
static bool is_shown(const metric *which, bool open_loop) {
    switch (which->figure) {
    case WALL:
    case CPU: return !open_loop;
    case LATENCY_CURVE + LEVEL_99:
    case LATENCY_CURVE + LEVEL_999: return open_loop;
    case LOST_SHARE:
    case LOST_P99:
    case LONGEST_LOSS:
    case LOST_WITHIN_TARGET: return true;
    default: return false;
    }
}

static void print_estimate(estimate figure, const char *if_unknown, FILE *out) {
    g_autofree char *text = text_of_estimate(figure, if_unknown);
    fprintf(out, " %*s", CELL - 1, text);
}

static const char *why_unknown(const group *self, size_t figure) {
    return self->saturated && figure >= LATENCY_CURVE ? "saturated" : "too few samples";
}

static void print_comparison(comparison change, FILE *out) {
    fputs(change.verdict, out);
    if (isfinite(change.percent.high))
        fprintf(out, " (%+.1f%%, from %+.1f%% to %+.1f%%)", change.percent.value,
                change.percent.low, change.percent.high);
}

static void print_flags(const group *self, FILE *out) {
    const char *outcome;
    json_t *failure;
    json_object_foreach (self->failures, outcome, failure) {
        fprintf(out, "  FAILED: %.0f ", tally_of(failure, "count"));
        print_plain(outcome, out);
    }
    if (self->saturated)
        fprintf(out, "  %zu SATURATED, at %.0f steps/s", self->saturated,
                self->figures[ACHIEVED_RATE].mean);
    if (self->disturbed) fprintf(out, "  %zu DISTURBED", self->disturbed);
    if (self->events_dropped > 0) fprintf(out, "  %.0f events DROPPED", self->events_dropped);
}

static void print_row(const group *self, size_t heap_width, size_t width, bool open_loop,
                      FILE *out) {
    print_padded(self->heap, heap_width, out);
    print_padded(self->series, width, out);
    fprintf(out, "%4zu", self->runs);
    for (const metric *each = metrics; self->runs && each < metrics + METRICS; each++)
        if (is_shown(each, open_loop))
            print_estimate(estimate_of(self, each->figure), why_unknown(self, each->figure), out);
    if (self->barrier_shape) fputs("  ", out);
    if (self->barrier_shape) print_plain(self->barrier_shape, out);
    print_flags(self, out);
    fputc('\n', out);
}

static void print_comparisons(const group *self, bool open_loop, FILE *out) {
    if (!self->baseline || !self->runs) return;
    char *title = text_of("At %s, %s against %s (%zu and %zu runs):", self->heap, self->series,
                          self->baseline->series, self->runs, self->baseline->runs);
    fputc('\n', out);
    print_plain(title, out);
    free(title);
    if (!is_comparable(self)) fputs("\n  no verdict, since runs failed", out);
    for (const metric *each = metrics; each < metrics + METRICS; each++) {
        comparison change = compare_with_baseline(self, each->figure);
        if (!is_shown(each, open_loop) || !change.verdict) continue;
        fprintf(out, "\n  %-18s", each->title);
        print_comparison(change, out);
    }
    fputc('\n', out);
}

static void print_nodes(const group *self, FILE *out) {
    if (!self->nodes.count) return;
    char *title = text_of("At %s, the %snodes of %s:", self->heap,
                          self->simulated ? "simulated " : "", self->series);
    fputc('\n', out);
    print_plain(title, out);
    fputc('\n', out);
    free(title);
    node_table_print(&self->nodes, out);
}

static void print_experiment(group *const *groups, size_t count, FILE *out) {
    size_t heap_width = strlen("heap"), width = strlen("collector");
    bool open_loop = false;
    for (size_t i = 0; i < count; i++) {
        if (strlen(groups[i]->heap) > heap_width) heap_width = strlen(groups[i]->heap);
        if (strlen(groups[i]->series) > width) width = strlen(groups[i]->series);
        open_loop |= groups[i]->open_loop;
    }
    fputs("== ", out);
    print_plain(groups[0]->experiment, out);
    fprintf(out, "\n%-*s  %-*s  runs", (int)heap_width, "heap", (int)width, "collector");
    for (const metric *each = metrics; each < metrics + METRICS; each++)
        if (is_shown(each, open_loop))
            fprintf(out, "%*s, %s", CELL - 2 - (int)strlen(each->unit), each->title, each->unit);
    fputs("  barriers\n", out);
    for (size_t i = 0; i < count; i++) print_row(groups[i], heap_width, width, open_loop, out);
    for (size_t i = 0; i < count; i++) print_comparisons(groups[i], open_loop, out);
    for (size_t i = 0; i < count; i++) print_nodes(groups[i], out);
    fputc('\n', out);
}

static void print_setups(const json_t *setups, FILE *out) {
    fputs("Runs of different builds or machines are kept apart:\n", out);
    for (size_t i = 0; i < json_array_size(setups); i++) {
        fprintf(out, "  setup %zu: ", i + 1);
        json_dumpf(json_array_get(setups, i), out, JSON_ENSURE_ASCII);
        fputc('\n', out);
    }
    fputs("If hosts differ only in name, --pool-hosts counts them as one machine.\n", out);
}

static void print_missing_counters(const report *self, FILE *out) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < self->group_count; i++) {
        const counter_table *all = &self->groups[i]->counters;
        for (size_t row = 0; row < all->count; row++) {
            const counter *each = &all->rows[row];
            if (each->source == OF_MACHINE && !each->phase && isnan(each->values.mean) &&
                !g_ptr_array_find(names, each->name, NULL))
                g_ptr_array_add(names, (char *)each->name);
        }
    }
    for (guint i = 0; i < names->len; i++) {
        fputs(i ? ", " : "Counters missing on the machine, in some or all runs: ", out);
        print_plain(names->pdata[i], out);
    }
    if (names->len) fputs(".\n", out);
}

void print_table(const report *self, FILE *out) {
    print_overview(self, out);
    for (size_t first = 0, end; first < self->group_count; first = end) {
        end = experiment_end(self, first);
        print_experiment(self->groups + first, end - first, out);
    }
    if (json_array_size(self->setups) > 1) print_setups(self->setups, out);
    print_missing_counters(self, out);
    fprintf(out,
            "Means over completed runs, with their 95%% confidence intervals. A loss is a time in "
            "pauses and stalls.\nRuns read: %zu. Files "
            "skipped: %zu.\n",
            self->runs, json_array_size(self->skipped));
}
