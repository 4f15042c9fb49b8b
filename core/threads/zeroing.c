/* A thread zeroes a large object in a blocking region, so that no pause waits for it. No pause
 * touches those blocks meanwhile, so they may be in a compaction's way. A thread that is short of
 * memory therefore closes zeroing: until it is opened, threads zero without letting a pause begin.
 * The count and the flag are sequentially consistent, so one side sees the other. */
#include "threads/safepoints.h"
#include <string.h>

void lull_zero_large(lull_thread *thread, lull_span span) {
    lull_safepoints *safepoints = safepoints_of(thread->heap);
    __atomic_fetch_add(&safepoints->zeroing, 1, __ATOMIC_SEQ_CST);
    bool blocking = !__atomic_load_n(&safepoints->zeroing_closed, __ATOMIC_SEQ_CST);
    if (blocking) lull_enter_blocking(&thread->mutator);
    memset(span.cursor, 0, lull_span_bytes(span));
    lull_interleave("zeroing");
    if (blocking) lull_leave_blocking(&thread->mutator);
    __atomic_fetch_sub(&safepoints->zeroing, 1, __ATOMIC_SEQ_CST);
}

bool lull_is_anyone_zeroing(const lull_heap *heap) {
    return __atomic_load_n(&safepoints_of(heap)->zeroing, __ATOMIC_SEQ_CST);
}

/* With the world lock held. */
void lull_close_zeroing(lull_thread *thread) {
    lull_stall stall = lull_stall_begin(thread);
    __atomic_store_n(&safepoints_of(thread->heap)->zeroing_closed, true, __ATOMIC_SEQ_CST);
    while (lull_is_anyone_zeroing(thread->heap)) lull_sleep(50 * LULL_MICROSECOND);
    lull_stall_end(thread, stall, "waiting");
}

void lull_open_zeroing(lull_heap *heap) { LULL_SET(safepoints_of(heap)->zeroing_closed, false); }
