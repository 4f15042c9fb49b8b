#include "utilisation.h"
#include "tool/measure/spans.h"
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

int64_t window_ns(size_t window) {
    static const int64_t steps[] = {10000, 15000, 20000, 30000, 50000, 70000};
    int64_t ns = steps[window % 6];
    for (; window >= 6; window -= 6) ns *= 10;
    return ns;
}

static int64_t wall_ns(const record *run) { return llround(run->wall_s * 1e9); }

/* Sorted, and cut to the timed part. */
static time_spans spans_of(const record *run, size_t count, const int64_t *start, const int64_t *ns,
                           const int64_t *thread) {
    time_spans all = {must_allocate(count * sizeof(time_span))};
    int64_t wall = wall_ns(run);
    for (size_t i = 0; i < count; i++) {
        time_span cut = {thread ? thread[i] : 0, MAX(start[i], 0), MIN(start[i] + ns[i], wall)};
        if (cut.start < cut.end) all.at[all.count++] = cut;
    }
    spans_sort(all);
    return all;
}

static time_spans pauses_of(const record *run) {
    return spans_of(run, run->pauses.count, run->pauses.start_ns, run->pauses.ns, NULL);
}

/* Some worst window starts where a span does: any other can slide there and lose nothing. One
 * that then overhangs the run's end holds no more than the run's last window. */
static int64_t most_lost(time_spans lost, int64_t window) {
    int64_t most = 0, whole = 0;
    for (size_t first = 0, end = 0; first < lost.count; first++) {
        int64_t until = lost.at[first].start + window;
        while (end < lost.count && lost.at[end].start < until) whole += span_length(lost.at[end++]);
        most = MAX(most, whole - MAX(lost.at[end - 1].end - until, 0));
        whole -= span_length(lost.at[first]);
    }
    return most;
}

static void lower_to_thread(void *shares, time_spans lost) {
    double *share = shares;
    for (size_t i = 0; i < WINDOWS && !isnan(share[i]); i++) {
        int64_t window = window_ns(i);
        share[i] = fmin(share[i], (double)(window - most_lost(lost, window)) / (double)window);
    }
}

void minimum_utilisation(const record *run, double share[WINDOWS]) {
    const pause_table *table = &run->stalls;
    time_spans pauses = pauses_of(run),
               stalls = spans_of(run, table->count, table->start_ns, table->ns, table->thread);
    for (size_t i = 0; i < WINDOWS; i++) share[i] = window_ns(i) <= wall_ns(run) ? 1 : NAN;
    spans_visit_threads(pauses, stalls, lower_to_thread, share);
    free(pauses.at);
    free(stalls.at);
}

int64_t paused_ns(const record *run) {
    time_spans pauses = pauses_of(run);
    int64_t total = 0;
    for (size_t i = 0; i < pauses.count; i++) total += span_length(pauses.at[i]);
    free(pauses.at);
    return total;
}
