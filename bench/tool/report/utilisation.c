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

/* Of the stretches from one span's start to another's end that last at least `window`, the share
 * lost in the one whose loss most exceeds `share` of its length; or `share` if none does. */
static double worse_share(time_spans lost, int64_t window, double share) {
    double least_lead = INFINITY, most_excess = 0, worse = share;
    int64_t until_first = 0, until_last = 0, best_start = 0, until_best = 0;
    for (size_t first = 0, last = 0; last < lost.count; last++) {
        int64_t end = lost.at[last].end;
        until_last += span_length(lost.at[last]);
        for (; first <= last && lost.at[first].start + window <= end; first++) {
            double lead = (double)until_first - share * (double)lost.at[first].start;
            if (lead < least_lead) {
                least_lead = lead;
                best_start = lost.at[first].start;
                until_best = until_first;
            }
            until_first += span_length(lost.at[first]);
        }
        double excess = (double)until_last - share * (double)end - least_lead;
        if (excess <= most_excess) continue;
        most_excess = excess;
        worse = (double)(until_last - until_best) / (double)(end - best_start);
    }
    return worse;
}

/* The worst window of at least some length has just that length, or starts and ends with a span.
 * Dinkelbach's iteration finds the worst of the second sort in a few passes. */
static double bounded_share(time_spans lost, int64_t window, double share) {
    for (double worse; (worse = worse_share(lost, window, share)) > share;) share = worse;
    return share;
}

static void lower_to_thread(void *so_far, time_spans lost) {
    utilisation *least = so_far;
    double bound = 0;
    for (size_t i = WINDOWS; i--;) {
        if (isnan(least->minimum[i])) continue;
        int64_t window = window_ns(i);
        double share = (double)most_lost(lost, window) / (double)window;
        bound = bounded_share(lost, window, fmax(bound, share));
        least->minimum[i] = fmin(least->minimum[i], 100 * (1 - share));
        least->bounded[i] = fmin(least->bounded[i], 100 * (1 - bound));
    }
}

utilisation utilisation_of(const record *run) {
    const pause_table *table = &run->stalls;
    time_spans pauses = pauses_of(run),
               stalls = spans_of(run, table->count, table->start_ns, table->ns, table->thread);
    utilisation least;
    for (size_t i = 0; i < WINDOWS; i++)
        least.minimum[i] = least.bounded[i] = window_ns(i) <= wall_ns(run) ? 100 : NAN;
    spans_visit_threads(pauses, stalls, lower_to_thread, &least);
    free(pauses.at);
    free(stalls.at);
    return least;
}

int64_t paused_ns(const record *run) {
    time_spans pauses = pauses_of(run);
    int64_t total = 0;
    for (size_t i = 0; i < pauses.count; i++) total += span_length(pauses.at[i]);
    free(pauses.at);
    return total;
}
