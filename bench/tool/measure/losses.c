#include "losses.h"
#include "tool/tool.h"
#include <math.h>
#include <stdlib.h>

/* So that a long run takes no more memory than a short one. */
enum { MOST_WAITING = 1 << 20 };

losses *losses_new(uint64_t target_ns) {
    losses *self = must_allocate(sizeof *self);
    self->target_ns = target_ns;
    self->stalled_ns = g_hash_table_new(NULL, NULL);
    self->pauses = g_array_new(false, false, sizeof(time_span));
    self->stalls = g_array_new(false, false, sizeof(time_span));
    return self;
}

static void add(losses *self, GArray *waiting, time_span lost) {
    if (waiting->len == MOST_WAITING) losses_settle(self);
    g_array_append_val(waiting, lost);
}

void losses_add_pause(losses *self, int64_t start_ns, int64_t ns) {
    self->paused_ns += (uint64_t)ns;
    add(self, self->pauses, (time_span){0, start_ns, start_ns + ns});
}

void losses_add_stall(losses *self, int64_t thread, int64_t start_ns, int64_t ns) {
    void *key = GSIZE_TO_POINTER(thread);
    size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(self->stalled_ns, key));
    g_hash_table_insert(self->stalled_ns, key, GSIZE_TO_POINTER(before + (size_t)ns));
    add(self, self->stalls, (time_span){thread, start_ns, start_ns + ns});
}

static void count_interruptions(void *context, time_spans lost) {
    losses *self = context;
    for (size_t i = 0; i < lost.count; i++) {
        uint64_t ns = (uint64_t)span_length(lost.at[i]);
        histogram_add(&self->interruptions, ns);
        self->within_target += ns <= self->target_ns;
    }
}

static time_spans sorted(const GArray *waiting) {
    time_spans all = {(void *)waiting->data, waiting->len};
    spans_sort(all);
    return all;
}

void losses_settle(losses *self) {
    spans_visit_threads(sorted(self->pauses), sorted(self->stalls), count_interruptions, self);
    g_array_set_size(self->pauses, 0);
    g_array_set_size(self->stalls, 0);
}

double losses_share(const losses *self, double wall_ns) {
    size_t most = 0;
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, self->stalled_ns);
    for (void *ns; g_hash_table_iter_next(&threads, NULL, &ns);)
        most = MAX(most, GPOINTER_TO_SIZE(ns));
    return fmin((double)(self->paused_ns + most) / wall_ns, 1);
}

void losses_free(losses *self) {
    g_hash_table_unref(self->stalled_ns);
    g_array_unref(self->pauses);
    g_array_unref(self->stalls);
    free(self);
}
