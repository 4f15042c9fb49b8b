/* The drivers of cycles that begin without a pause, such as those that go on by handshakes. */
#include "control/cycle.h"
#include <lull/kit/flight.h>

#define TOUCHED_EVERY (512 * LULL_KIB)
#define SLICE_NS (25 * LULL_MICROSECOND)

/* The trigger learns the rate of allocation from each such share of the heap. */
enum { SAMPLES_PER_HEAP = 64, MOST_CYCLES_AWAITED = 3, MOST_CYCLES_IF_OVERTAKEN = 64 };

static void start(lull_cycle *cycle) {
    lull_lock_take(&cycle->state->start_lock);
    if (!cycle->state->is_held && !lull_cycle_is_running(cycle)) {
        cycle->state->is_requested = true;
        lull_cycle_start(cycle);
    }
    lull_lock_drop(&cycle->state->start_lock);
}

static bool is_a_sample(const lull_heap *heap, uint64_t bytes) {
    return bytes > LULL_GET(heap->blocks.committed) / SAMPLES_PER_HEAP;
}

static void start_if_due(lull_cycle *cycle, size_t bytes) {
    lull_heap *heap = cycle->heap;
    LULL_ADD(cycle->state->claimed_bytes, bytes);
    if (!lull_lock_try(&cycle->state->start_lock)) return;
    uint64_t allocated = lull_cycle_growth(heap, cycle),
             claimed = LULL_GET(cycle->state->claimed_bytes);
    /* By all allocation, or a burst would be remembered for as long as nurseries keep growth low.
     */
    if (is_a_sample(heap, claimed - cycle->state->claimed_at_sample)) {
        lull_cycle_learn_growth(cycle, lull_minus(allocated, cycle->state->allocated_at_sample));
        cycle->state->claimed_at_sample = claimed;
        cycle->state->allocated_at_sample = allocated;
    }
    if (is_first(cycle) && allocated > cycle->state->allocated_at_touch + TOUCHED_EVERY) {
        cycle->state->allocated_at_touch = allocated;
        lull_touch_ahead(heap, 2 * TOUCHED_EVERY);
    }
    if (!cycle->state->is_held && lull_cycle_is_due(cycle)) {
        cycle->state->is_requested = false;
        lull_cycle_start(cycle);
    }
    lull_lock_drop(&cycle->state->start_lock);
}

static void note_allocation(lull_cycle *cycle, size_t bytes) {
    start_if_due(cycle, bytes);
    if (cycle->state->young) start_if_due(cycle->state->young, bytes);
}

/* A young cycle gives memory back sooner. */
static lull_cycle *most_urgent(lull_cycle *cycle) {
    lull_cycle *young = cycle->state->young;
    return young && lull_cycle_is_running(young) ? young : cycle;
}

/* A cycle keeps what was allocated while it ran, so it takes the one after next to be sure. Only
 * cycles after which the thread tried count, and the count starts again if others took much memory
 * between two tries: there was some to be had. */
static lull_span await_memory(lull_thread *thread, size_t bytes, lull_claim_hook *claim) {
    lull_heap *heap = thread->heap;
    lull_cycle *cycle = heap->cycle;
    uint64_t ended = LULL_ACQUIRE(cycle->state->ended),
             claimed = LULL_GET(cycle->state->claimed_bytes);
    struct lull_defragmenter *defragmenter = cycle->state->defragmenter;
    uint64_t defragmented = 0;
    lull_stall stall = lull_stall_begin(thread);
    lull_span span;
    for (unsigned cycles = 0, overtaken_in = 0;
         !(span = claim(thread, bytes)).cursor && !LULL_GET(heap->closing);) {
        uint64_t ended_before = ended, claimed_before = claimed;
        ended = LULL_ACQUIRE(cycle->state->ended);
        claimed = LULL_GET(cycle->state->claimed_bytes);
        cycles += ended != ended_before;
        if (is_a_sample(heap, claimed - claimed_before)) overtaken_in = cycles;
        if (cycles >= MOST_CYCLES_IF_OVERTAKEN) break;
        if (cycles >= overtaken_in + MOST_CYCLES_AWAITED) {
            if (!defragmenter || !lull_defragmenter_request(defragmenter, &defragmented)) break;
            overtaken_in = cycles - 1; /* One cycle may have begun already. */
        }
        if (lull_heap_grow(heap, bytes)) continue;
        start(cycle);
        lull_cycle_help(most_urgent(cycle), thread, SLICE_NS);
        lull_poll(&thread->mutator);
    }
    lull_stall_end(thread, stall, "memory");
    return span;
}

static void collect(lull_thread *thread, lull_collection collection, const char *cause) {
    if (collection == LULL_COLLECT_FULL) {
        lull_pause_driver.collect(thread, collection, cause);
        return;
    }
    if (collection == LULL_COLLECT_YOUNG) lull_nursery_collect(thread);
    lull_cycle *cycle = thread->heap->cycle, *young = cycle->state->young;
    start(young && collection == LULL_COLLECT_YOUNG ? young : cycle);
}

static void relieve_logs(lull_thread *thread) {
    const lull_queue *inbox = &thread->heap->marker->inbox;
    lull_take_collection_request(thread);
    if (lull_nursery_collect(thread) && LULL_GET(inbox->length) <= inbox->budget) return;
    lull_stall stall = lull_stall_begin(thread);
    lull_stall_end(thread, stall, lull_cycle_help(thread->heap->cycle, thread, SLICE_NS));
}

#define STARTED_BY_ALLOCATION                                                                      \
    .longest_target_ns = 16 * SLICE_NS, .collect = collect, .relieve_logs = relieve_logs,          \
    .note_allocation = note_allocation, .end_cycle = lull_heap_fit_to_live

static const lull_driver driver = {STARTED_BY_ALLOCATION, .await_memory = await_memory},
                         degenerating = {STARTED_BY_ALLOCATION};

bool lull_cycle_init_degenerating(lull_cycle *cycle, lull_heap *heap, lull_cycle_hooks hooks) {
    heap->parts.driver = &degenerating;
    return lull_cycle_init(cycle, heap, hooks);
}

bool lull_flight_init(lull_cycle *cycle, lull_heap *heap, lull_cycle_hooks hooks) {
    heap->parts.driver = &driver;
    lull_salvage_into_own_lists(heap);
    return lull_cycle_init(cycle, heap, hooks);
}

bool lull_flight_init_young(lull_cycle *young, lull_cycle *first, lull_cycle_hooks hooks) {
    if (!lull_cycle_init_beside(young, first, hooks)) return false;
    young->start_occupancy = LULL_AUTO;
    young->predicts = true;
    first->state->young = young;
    return true;
}

/* One that the trigger has only just started may stand in for a full collection. */
bool lull_cycle_is_requested(const lull_cycle *cycle) {
    return cycle->state->is_requested || cycle->heap->settings.concurrent_requests;
}

static void set_held(lull_cycle *young, bool is_held) {
    lull_lock_take(&young->state->start_lock);
    young->state->is_held = is_held;
    lull_lock_drop(&young->state->start_lock);
}

bool lull_cycle_hold(lull_cycle *cycle, lull_cycle *young) {
    set_held(young, true);
    lull_cycle_await_end(young, cycle->leader);
    return lull_cycle_poll(cycle);
}

bool lull_cycle_run_held(lull_cycle *cycle, lull_cycle *young) {
    lull_lock_take(&young->state->start_lock);
    lull_cycle_start(young);
    lull_lock_drop(&young->state->start_lock);
    lull_cycle_await_end(young, cycle->leader);
    return lull_cycle_poll(cycle);
}

void lull_cycle_release(lull_cycle *young) { set_held(young, false); }
