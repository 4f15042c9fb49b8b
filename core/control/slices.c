/* A cycle with no core to spare. The kernel would run its leader for milliseconds at a time, in
 * place of a mutator. So the leader rests after each short slice, and the mutators take most steps
 * themselves, between two allocations. The leader's slices see to the protocol, and to mutators
 * that do not allocate. */
#include "control/cycle.h"

/* A wake-up of the leader costs a mutator about half a slice more, so they are rare. */
#define SLICE_NS (60 * LULL_MICROSECOND)
#define REST_NS (2 * LULL_MILLISECOND)

/* A larger share would make a busy mutator fall behind, and a smaller one leaves all to the pacer.
 */
#define MUTATORS_SLICE_NS (50 * LULL_MICROSECOND)
#define MUTATORS_SHARE 0.15

#define SHIFT_NS (2 * LULL_MILLISECOND)

/* Counting the running mutators takes at most this share of the leader's time. */
enum { COUNTING_SHARE = 50 };

static void count_spare_cores(lull_cycle *cycle, uint64_t now) {
    lull_cycle_state *state = cycle->state;
    unsigned spare = lull_spare_cores(cycle->heap);
    bool is_sliced = cycle->pacing && !spare;
    if (spare != state->spare_cores) LULL_SET(state->spare_cores, spare);
    if (is_sliced != state->is_sliced) LULL_SET(state->is_sliced, is_sliced);
    state->next_count_ns = now + lull_min(COUNTING_SHARE * (lull_now_ns() - now), 5 * SHIFT_NS);
}

static void change_shift(lull_cycle *cycle) {
    lull_heap *heap = cycle->heap;
    if (!lull_mutators_fill_cores(heap)) lull_shift_end(heap, &cycle->state->shift);
    lull_charge_own_thread(heap);
    lull_cores_review(heap);
    cycle->state->shift = lull_shift_begin();
}

static void rest(lull_cycle *cycle) {
    lull_cycle_state *state = cycle->state;
    uint32_t seen = lull_signal_read(&state->need);
    if (!LULL_GET(state->crowded)) LULL_SET(state->crowded, true);
    lull_enter_blocking(&cycle->leader->mutator);
    if (LULL_GET(state->nappers)) lull_signal_raise(&state->relief);
    lull_signal_wait_at_most(&state->need, seen, REST_NS);
    lull_leave_blocking(&cycle->leader->mutator);
}

/* A mutator that has been woken cannot say so until it has had the core. */
static void offer_core(lull_cycle *cycle) {
    lull_enter_blocking(&cycle->leader->mutator);
    lull_yield();
    lull_leave_blocking(&cycle->leader->mutator);
}

void lull_cycle_share_core(lull_cycle *cycle) {
    lull_cycle_state *state = cycle->state;
    uint64_t now = lull_now_ns();
    if (now - state->slice_start_ns < SLICE_NS) return;
    if (now >= state->next_count_ns) count_spare_cores(cycle, now);
    if (now - state->shift.wall_ns >= SHIFT_NS) change_shift(cycle);
    if (state->is_sliced)
        rest(cycle);
    else if (cycle->pacing && lull_mutators_fill_cores(cycle->heap))
        offer_core(cycle);
    state->slice_start_ns = lull_now_ns();
}

lull_pace lull_cycle_least_pace(const lull_cycle *cycle) {
    if (!LULL_GET(cycle->state->is_sliced) || !LULL_GET(cycle->state->phase_open))
        return (lull_pace){0};
    return (lull_pace){MUTATORS_SLICE_NS, MUTATORS_SHARE};
}
