/* Finding the peak of the live data. It cannot grow by more than is allocated, so the next full
 * collection can wait until a tenth over the peak so far has become possible. */
#include "heap/heap.h"

#define LEAST_INTERVAL (32 * LULL_KIB)

void lull_take_census_if_due(lull_thread *thread) {
    whole_heap *self = whole(thread->heap);
    lull_stats *stats = &self->heap.stats;
    if (LULL_GET(stats->allocated_bytes) < self->next_census_bytes) return;
    lull_pause pause;
    lull_pause_begin(&pause, thread, "census");
    lull_collect_in(&pause, LULL_COLLECT_FULL);
    uint64_t peak = lull_max(stats->peak_live_bytes, stats->live_bytes);
    LULL_SET(stats->peak_live_bytes, peak);
    self->next_census_bytes =
        stats->allocated_bytes + lull_max(peak - stats->live_bytes + peak / 10, LEAST_INTERVAL);
    lull_pause_end(&pause);
}
