/* A cycle's life: when it starts, and how it ends. */
#include "control/cycle.h"
#include "control/sizing.h"
#include "spaces/nepotism.h"
#include <lull/kit/detail/references.h>
#include <string.h>

size_t lull_cycle_expected_live(const lull_cycle *cycle) {
    size_t last = LULL_GET(cycle->heap->stats.live_bytes);
    return last ? lull_min(last + last / 8, cycle->state->at_start.used)
                : cycle->state->at_start.used;
}

static void stop_pacing(lull_cycle *cycle) {
    LULL_SET(cycle->state->progress, NOT_PACING);
    lull_signal_raise(&cycle->state->relief);
}

void lull_cycle_delivered(lull_cycle *cycle) {
    lull_lock_take(&cycle->state->start_lock);
    lull_history_add_cycle(&cycle->state->history, cycle->state->at_start.used,
                           lull_now_ns() - cycle->state->start_ns);
    lull_lock_drop(&cycle->state->start_lock);
    stop_pacing(cycle);
}

/* Acquire: pairs with the leader's release of `ended`, for a caller that waited for it, and with
 * that of `started`. */
bool lull_cycle_is_running(const lull_cycle *cycle) {
    return LULL_ACQUIRE(cycle->state->started) != LULL_ACQUIRE(cycle->state->ended);
}

uint64_t lull_cycle_growth(const lull_heap *heap, const lull_cycle *cycle) {
    if (cycle && cycle->state->hooks.growth) return cycle->state->hooks.growth(heap);
    return lull_minus(LULL_GET(heap->stats.allocated_bytes),
                      heap->nurseries ? LULL_GET(heap->nurseries->died_bytes) : 0);
}

void lull_cycle_learn_growth(lull_cycle *cycle, size_t old_bytes) {
    uint64_t now = lull_now_ns();
    lull_history_add_growth(&cycle->state->history, old_bytes, now - cycle->state->last_growth_ns);
    cycle->state->last_growth_ns = now;
}

/* Blocks are taken from the heap's two ends, so the last to stay free lie in one run. */
lull_occupancy lull_cycle_occupancy(const lull_cycle *cycle) {
    const lull_blocks *blocks = &cycle->heap->blocks;
    lull_occupancy now = cycle->state->hooks.occupancy(cycle->heap);
    size_t longest = (size_t)LULL_GET(blocks->longest_run) << blocks->shift;
    now.headroom -=
        lull_min(lull_min(4 * longest, LULL_GET(blocks->committed) / 8), now.headroom / 4 * 3);
    return now;
}

/* However much is free, it is no use to the large objects that have lately been allocated. */
static bool lacks_a_run(const lull_cycle *cycle) {
    lull_blocks *blocks = &cycle->heap->blocks;
    uint32_t run = LULL_GET(blocks->longest_run);
    return run > 1 && cycle->heap->parts.driver->begins_in_pauses && !cycle->heap->sizes_itself &&
           !lull_blocks_have_run(blocks, run);
}

static bool trigger_says_due(const lull_cycle *cycle, lull_occupancy now) {
    lull_trigger_input input = lull_trigger_input_from(&cycle->state->history, now);
    input.live_bytes = LULL_GET(cycle->heap->stats.live_bytes);
    return lull_ask_trigger(cycle->heap, &input);
}

static bool is_predicted_due(const lull_cycle *cycle, lull_occupancy now) {
    if (lacks_a_run(cycle)) return true;
    return cycle->heap->sizes_itself && is_first(cycle)
               ? lull_self_sizing_wants_cycle(cycle->heap, now)
               : trigger_says_due(cycle, now);
}

/* A module decides alone, so that what is measured is its doing. */
bool lull_cycle_is_due(const lull_cycle *cycle) {
    if (lull_cycle_is_running(cycle)) return false;
    lull_occupancy now = lull_cycle_occupancy(cycle);
    if (lull_policy_is_loaded(cycle->heap, LULL_TRIGGER)) return trigger_says_due(cycle, now);
    if (cycle->predicts && is_predicted_due(cycle, now)) return true;
    return cycle->start_occupancy != LULL_AUTO &&
           now.used * 100 >= cycle->start_occupancy * (now.used + now.headroom);
}

void lull_cycle_start(lull_cycle *cycle) {
    if (is_first(cycle)) {
        lull_self_sizing_note_start(cycle->heap);
        if (cycle->heap->young) lull_nepotism_begin_marking(cycle->heap->young);
    }
    cycle->state->at_start = lull_cycle_occupancy(cycle);
    LULL_SET(cycle->state->headroom_at_start, cycle->state->at_start.headroom);
    cycle->state->start_ns = lull_now_ns();
    cycle->state->phase.progress_after = 0;
    LULL_SET(cycle->state->aborted, false);
    LULL_SET(cycle->state->progress, cycle->pacing ? 0 : NOT_PACING);
    __atomic_fetch_add(&cycle->state->started, 1, __ATOMIC_RELEASE);
    lull_signal_raise(&cycle->heap->attention);
}

void lull_cycle_abort(lull_cycle *cycle) {
    if (is_first(cycle)) {
        cycle->heap->references->closing = LULL_OPEN;
        lull_references_settle(cycle->heap);
    }
    LULL_SET(cycle->state->aborted, true);
    cycle->state->is_held = false;
    LULL_SET(cycle->state->steppers, EXCLUSIVE);
    stop_pacing(cycle);
}

static bool set_up(lull_cycle *cycle, lull_heap *heap, lull_cycle_hooks hooks) {
    cycle->heap = heap;
    if (!(cycle->state = lull_metadata_new(heap, sizeof *cycle->state))) return false;
    *cycle->state = (lull_cycle_state){.hooks = hooks,
                                       .last_growth_ns = lull_now_ns(),
                                       .steppers = EXCLUSIVE,
                                       .progress = NOT_PACING};
    return true;
}

static void note_growth(lull_heap *heap, size_t bytes) {
    lull_cycle_learn_growth(heap->cycle, bytes);
}

bool lull_cycle_init(lull_cycle *cycle, lull_heap *heap, lull_cycle_hooks hooks) {
    bool has_own_trigger = lull_policy_is_loaded(heap, LULL_TRIGGER);
    if (cycle->threads == LULL_AUTO) cycle->threads = (heap->settings.workers + 3) / 4;
    if (cycle->predicts == LULL_AUTO)
        cycle->predicts = cycle->start_occupancy == LULL_AUTO && !has_own_trigger;
    if (!cycle->predicts && cycle->start_occupancy == LULL_AUTO && !has_own_trigger)
        cycle->start_occupancy = 92; /* As HotSpot's CMS. */
    if (!set_up(cycle, heap, hooks)) return false;
    heap->cycle = cycle;
    heap->up.old_space_grew = note_growth;
    return lull_cycle_start_threads(cycle);
}

bool lull_cycle_init_beside(lull_cycle *cycle, lull_cycle *first, lull_cycle_hooks hooks) {
    *cycle = (lull_cycle){.start_occupancy = first->start_occupancy,
                          first->predicts,
                          first->threads,
                          first->pacing,
                          .next = first->next};
    if (!set_up(cycle, first->heap, hooks)) return false;
    first->next = cycle;
    first->heap->world.has_several_cycles = true;
    return lull_cycle_start_threads(cycle);
}

bool lull_cycle_check_options(const lull_cycle *cycle, lull_error *error) {
    const lull_heap *heap = cycle->heap;
    if (!cycle->pacing && lull_policy_is_loaded(heap, LULL_PACER))
        return lull_fail_contradiction(heap, "pacing", "pacer", "no pacer is asked", error);
    const char *rival = cycle->start_occupancy != LULL_AUTO ? "start-occupancy"
                        : cycle->predicts                   ? "predict-start"
                                                            : NULL;
    return !rival || !lull_policy_is_loaded(heap, LULL_TRIGGER) ||
           lull_fail_contradiction(heap, rival, "trigger", "both start cycles", error);
}

void lull_cycle_await_end(const lull_cycle *cycle, lull_thread *thread) {
    lull_heap *heap = thread->heap;
    uint64_t started = LULL_GET(cycle->state->started);
    lull_enter_blocking(&thread->mutator);
    for (uint32_t seen; seen = lull_signal_read(&heap->attention),
                        LULL_ACQUIRE(cycle->state->ended) < started && !LULL_GET(heap->closing);)
        lull_signal_wait(&heap->attention, seen, 0);
    lull_leave_blocking(&thread->mutator);
}

void lull_cycles_await_end(lull_thread *thread) {
    for (const lull_cycle *cycle = thread->heap->cycle; cycle; cycle = cycle->next)
        lull_cycle_await_end(cycle, thread);
}

bool lull_cycles_forget(lull_heap *heap) {
    bool any_ran = false;
    for (const lull_cycle *cycle = heap->cycle; cycle; cycle = cycle->next) {
        any_ran |= lull_cycle_is_running(cycle);
        cycle->state->ended = cycle->state->started;
        cycle->state->phase_open = cycle->state->is_held = false;
        cycle->state->steppers = EXCLUSIVE;
        cycle->state->busy_helpers = 0;
        memset(cycle->state->workers, 0, sizeof cycle->state->workers);
        cycle->state->progress = NOT_PACING;
        cycle->state->start_lock = (lull_lock){0};
    }
    return any_ran;
}

bool lull_cycle_was_aborted(const lull_heap *heap) {
    return heap->cycle && LULL_GET(heap->cycle->state->aborted);
}

uint64_t lull_cycles_started(const lull_heap *heap) {
    return heap->cycle ? LULL_GET(heap->cycle->state->started) : 0;
}
