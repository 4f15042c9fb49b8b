/* A cycle's life: when it starts, and the threads that run it. */
#include "heap/sizing.h"
#include "spaces/nepotism.h"
#include "threads/phases.h"

size_t lull_cycle_expected_live(const lull_cycle *cycle) {
    size_t last = LULL_GET(cycle->heap->stats.live_bytes);
    return last ? lull_min(last + last / 8, cycle->at_start.used) : cycle->at_start.used;
}

static void stop_pacing(lull_cycle *cycle) {
    LULL_SET(cycle->progress, NOT_PACING);
    lull_signal_raise(&cycle->relief);
}

void lull_cycle_delivered(lull_cycle *cycle) {
    lull_lock_take(&cycle->start_lock);
    lull_trigger_learn_cycle(&cycle->trigger, cycle->at_start.used,
                             lull_now_ns() - cycle->start_ns);
    lull_lock_drop(&cycle->start_lock);
    stop_pacing(cycle);
}

/* Acquire: pairs with the leader's release of `ended`, for a caller that waited for it, and with
 * that of `started`. */
bool lull_cycle_is_running(const lull_cycle *cycle) {
    return LULL_ACQUIRE(cycle->started) != LULL_ACQUIRE(cycle->ended);
}

void lull_cycle_learn_growth(lull_cycle *cycle, size_t old_bytes) {
    uint64_t now = lull_now_ns();
    lull_trigger_learn_growth(&cycle->trigger, old_bytes, now - cycle->last_growth_ns);
    cycle->last_growth_ns = now;
}

/* Blocks are taken from the heap's two ends, so the last to stay free lie in one run. */
lull_occupancy lull_cycle_occupancy(const lull_cycle *cycle) {
    const lull_blocks *blocks = &cycle->heap->blocks;
    lull_occupancy now = cycle->hooks.occupancy(cycle->heap);
    size_t longest = (size_t)LULL_GET(blocks->longest_run) << blocks->shift;
    now.headroom -=
        lull_min(lull_min(4 * longest, LULL_GET(blocks->committed) / 8), now.headroom / 4 * 3);
    return now;
}

/* However much is free, it is no use to the large objects that have lately been allocated. */
static bool lacks_a_run(const lull_cycle *cycle) {
    lull_blocks *blocks = &cycle->heap->blocks;
    uint32_t run = LULL_GET(blocks->longest_run);
    return run > 1 && !cycle->in_flight && !runtime_of(cycle->heap)->sizes_itself &&
           !lull_blocks_have_run(blocks, run);
}

bool lull_cycle_is_due(const lull_cycle *cycle) {
    if (lull_cycle_is_running(cycle)) return false;
    lull_occupancy now = lull_cycle_occupancy(cycle);
    if (cycle->predicts && lacks_a_run(cycle)) return true;
    if (cycle->predicts &&
        (runtime_of(cycle->heap)->sizes_itself ? lull_self_sizing_wants_cycle(cycle->heap, now)
                                               : lull_trigger_due(&cycle->trigger, now)))
        return true;
    return cycle->start_occupancy != LULL_AUTO &&
           now.used * 100 >= cycle->start_occupancy * (now.used + now.headroom);
}

void lull_cycle_start(lull_cycle *cycle) {
    lull_self_sizing_note_start(cycle->heap);
    if (cycle->heap->young) lull_nepotism_begin_marking(cycle->heap->young);
    cycle->at_start = lull_cycle_occupancy(cycle);
    LULL_SET(cycle->headroom_at_start, cycle->at_start.headroom);
    cycle->start_ns = lull_now_ns();
    cycle->phase.progress_after = 0;
    LULL_SET(cycle->aborted, false);
    LULL_SET(cycle->progress, cycle->pacing ? 0 : NOT_PACING);
    __atomic_fetch_add(&cycle->started, 1, __ATOMIC_RELEASE);
    lull_signal_raise(&cycle->heap->attention);
}

void lull_cycle_abort(lull_cycle *cycle) {
    cycle->heap->references->closing = LULL_OPEN;
    lull_references_settle(cycle->heap);
    LULL_SET(cycle->aborted, true);
    LULL_SET(cycle->steppers, EXCLUSIVE);
    stop_pacing(cycle);
}

/* Waits, at a safepoint, and returns false if the heap is closing instead. */
static bool await(lull_cycle *cycle, bool (*condition)(const lull_cycle *), bool keeps_time) {
    lull_heap *heap = cycle->heap;
    for (;;) {
        uint32_t seen = lull_signal_read(&heap->attention);
        if (LULL_GET(heap->closing)) return false;
        if (condition(cycle)) return true;
        if (keeps_time && !lull_thread_scheduler)
            lull_signal_wait_at_most(&heap->attention, seen, lull_ns_until_overdue(heap));
        else
            lull_signal_wait(&heap->attention, seen, 0);
    }
}

static bool has_work(const lull_cycle *cycle) {
    const lull_heap *heap = cycle->heap;
    return lull_cycle_is_running(cycle) || LULL_GET(heap->blocks.unpopulated) ||
           !lull_ns_until_overdue(heap) ||
           (heap->settings.stress_cycles && LULL_GET(heap->world.mutators));
}

static void run_one(lull_cycle *cycle) {
    if (!cycle->aborted && cycle->hooks.run(cycle->heap))
        LULL_ADD(cycle->heap->stats.collections.concurrent, 1);
    if (cycle->in_flight) lull_heap_fit_to_live(cycle->heap);
    LULL_SET(cycle->progress, NOT_PACING);
    LULL_SET(cycle->heap->blocks.longest_run, LULL_GET(cycle->heap->blocks.longest_run) / 8 * 7);
    LULL_RELEASE(cycle->ended, cycle->ended + 1);
    lull_signal_raise(&cycle->relief);
    lull_signal_raise(&cycle->heap->attention);
}

/* A heap is resized in pauses, and gives pages back as its mutators allocate; they may not. */
static void shrink_if_idle(lull_cycle *cycle) {
    lull_heap *heap = cycle->heap;
    if (!lull_heap_may_shrink(heap) || lull_thread_scheduler || LULL_GET(heap->closing)) return;
    if (!cycle->in_flight) lull_collect_because(cycle->leader, LULL_COLLECT_YOUNG, "shrinking");
    /* Not while blocking: a compaction fills blocks that the pool still has for free. */
    while (!lull_cycle_is_running(cycle) && lull_heap_release_some(cycle->leader))
        lull_poll(&cycle->leader->mutator);
}

static void leader_main(lull_thread *thread, void *context) {
    lull_cycle *cycle = context;
    cycle->leader = thread;
    while (await(cycle, has_work, true)) {
        lull_blocks_populate(&cycle->heap->blocks);
        if (!has_work(cycle)) continue;
        /* Back-to-back pauses could keep the mutators from ever running. */
        if (!lull_cycle_is_running(cycle)) lull_sleep(NAP_NS);
        lull_leave_blocking(&thread->mutator);
        if (lull_cycle_is_running(cycle)) {
            run_one(cycle);
            shrink_if_idle(cycle);
        } else if (!lull_ns_until_overdue(cycle->heap))
            lull_collect_because(thread, LULL_COLLECT_CONCURRENT, "overdue");
        else if (cycle->heap->settings.stress_cycles)
            lull_collect_because(thread, LULL_COLLECT_CONCURRENT, "stress");
        lull_enter_blocking(&thread->mutator);
    }
}

static bool phase_is_open(const lull_cycle *cycle) { return LULL_GET(cycle->phase_open); }

static void helper_main(lull_thread *thread, void *context) {
    lull_cycle *cycle = context;
    while (await(cycle, phase_is_open, false)) {
        lull_leave_blocking(&thread->mutator);
        while (phase_is_open(cycle) && lull_step_in_company(cycle, thread->number))
            lull_poll(&thread->mutator);
        lull_enter_blocking(&thread->mutator);
        lull_sleep(NAP_NS);
    }
}

bool lull_cycle_init(lull_cycle *cycle, lull_heap *heap, lull_cycle_hooks hooks) {
    if (cycle->threads == LULL_AUTO) cycle->threads = (heap->settings.workers + 3) / 4;
    if (cycle->predicts == LULL_AUTO) cycle->predicts = cycle->start_occupancy == LULL_AUTO;
    if (!cycle->predicts && cycle->start_occupancy == LULL_AUTO)
        cycle->start_occupancy = 92; /* As HotSpot's CMS. */
    cycle->heap = heap;
    cycle->hooks = hooks;
    cycle->steppers = EXCLUSIVE;
    cycle->progress = NOT_PACING;
    cycle->last_growth_ns = lull_now_ns();
    heap->cycle = cycle;
    for (uint64_t i = 0; i < cycle->threads; i++)
        if (!lull_thread_start(heap, "lull-cycle", i ? helper_main : leader_main, cycle))
            return false;
    return true;
}

void lull_cycle_await_end(lull_thread *thread) {
    lull_mutator *m = &thread->mutator;
    lull_heap *heap = thread->heap;
    uint64_t started = LULL_GET(heap->cycle->started);
    lull_enter_blocking(m);
    for (uint32_t seen;
         seen = lull_signal_read(&heap->attention), LULL_ACQUIRE(heap->cycle->ended) < started;)
        lull_signal_wait(&heap->attention, seen, 0);
    lull_leave_blocking(m);
}
