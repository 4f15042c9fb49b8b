#include "utilisation.h"
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* A time in which a thread could not run. */
typedef struct span {
    int64_t thread, start, end;
} span;

typedef struct spans {
    span *at;
    size_t count;
} spans;

int64_t window_ns(size_t window) {
    static const int64_t steps[] = {10000, 15000, 20000, 30000, 50000, 70000};
    int64_t ns = steps[window % 6];
    for (; window >= 6; window -= 6) ns *= 10;
    return ns;
}

static int64_t wall_ns(const record *run) { return llround(run->wall_s * 1e9); }

static int by_thread_and_start(const void *left, const void *right) {
    const span *a = left, *b = right;
    if (a->thread != b->thread) return a->thread < b->thread ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

/* Sorted, and cut to the timed part. */
static spans spans_of(const record *run, size_t count, const int64_t *start, const int64_t *ns,
                      const int64_t *thread) {
    spans all = {must_allocate(count * sizeof(span))};
    int64_t wall = wall_ns(run);
    for (size_t i = 0; i < count; i++) {
        span cut = {thread ? thread[i] : 0, MAX(start[i], 0), MIN(start[i] + ns[i], wall)};
        if (cut.start < cut.end) all.at[all.count++] = cut;
    }
    qsort(all.at, all.count, sizeof(span), by_thread_and_start);
    return all;
}

static spans pauses_of(const record *run) {
    return spans_of(run, run->pauses.count, run->pauses.start_ns, run->pauses.ns, NULL);
}

/* Time that is in several spans counts once: a stall may contain a pause. */
static spans union_of(spans a, spans b) {
    spans both = {must_allocate((a.count + b.count) * sizeof(span))};
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        bool from_a = j == b.count || (i < a.count && a.at[i].start <= b.at[j].start);
        span next = from_a ? a.at[i++] : b.at[j++];
        if (both.count && next.start <= both.at[both.count - 1].end)
            both.at[both.count - 1].end = MAX(both.at[both.count - 1].end, next.end);
        else
            both.at[both.count++] = next;
    }
    return both;
}

static int64_t length(span self) { return self.end - self.start; }

/* Some worst window starts where a span does: any other can slide there and lose nothing. One
 * that then overhangs the run's end holds no more than the run's last window. */
static int64_t most_lost(spans lost, int64_t window) {
    int64_t most = 0, whole = 0;
    for (size_t first = 0, end = 0; first < lost.count; first++) {
        int64_t until = lost.at[first].start + window;
        while (end < lost.count && lost.at[end].start < until) whole += length(lost.at[end++]);
        most = MAX(most, whole - MAX(lost.at[end - 1].end - until, 0));
        whole -= length(lost.at[first]);
    }
    return most;
}

static void lower_to_thread(spans pauses, spans stalls, double share[WINDOWS]) {
    spans lost = union_of(pauses, stalls);
    for (size_t i = 0; i < WINDOWS && !isnan(share[i]); i++) {
        int64_t window = window_ns(i);
        share[i] = fmin(share[i], (double)(window - most_lost(lost, window)) / (double)window);
    }
    free(lost.at);
}

void minimum_utilisation(const record *run, double share[WINDOWS]) {
    const stall_table *table = &run->stalls;
    spans pauses = pauses_of(run),
          stalls = spans_of(run, table->count, table->start_ns, table->ns, table->thread);
    for (size_t i = 0; i < WINDOWS; i++) share[i] = window_ns(i) <= wall_ns(run) ? 1 : NAN;
    if (!stalls.count) lower_to_thread(pauses, stalls, share);
    for (size_t first = 0, end = 0; first < stalls.count; first = end) {
        while (end < stalls.count && stalls.at[end].thread == stalls.at[first].thread) end++;
        lower_to_thread(pauses, (spans){stalls.at + first, end - first}, share);
    }
    free(pauses.at);
    free(stalls.at);
}

int64_t paused_ns(const record *run) {
    spans pauses = pauses_of(run);
    int64_t total = 0;
    for (size_t i = 0; i < pauses.count; i++) total += length(pauses.at[i]);
    free(pauses.at);
    return total;
}
