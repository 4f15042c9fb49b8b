/* An old generation with concurrent cycles, for a pacer or a trigger. One thread marks 100 MB of
 * live objects in 100 ms, and at level 1 the mutator promotes 1 MB in each. */
#include "trial.h"
#include <math.h>

enum { CAPACITY = 400000000, LIVE = 100000000, CYCLE_NS = 100000000, GROWTH_PER_MS = 1000000 };
enum { STEPS_PER_MS = 8, STEP_NS = 1000000 / STEPS_PER_MS };

typedef struct generation {
    lull_trial *trial;
    lull_cycle_history history;
    size_t used, used_at_start;
    bool collecting;
    double progress;
    uint64_t cycle_ns;
    int64_t credit_ns;
} generation;

static void advance_cycle(generation *old, double marking_ns) {
    old->progress += marking_ns / CYCLE_NS;
    if (old->progress < 1) return;
    lull_history_add_cycle(&old->history, old->used_at_start, old->cycle_ns);
    old->used -= old->used_at_start - LIVE; /* What came during the cycle survives it. */
    old->collecting = false;
    old->trial->outcome.cycles++;
}

static void promote(generation *old, size_t bytes) {
    if (old->used + bytes > CAPACITY) {
        old->trial->outcome.exhaustions++;
        old->used = LIVE;
        old->collecting = false;
    }
    old->used += bytes;
}

/* The pacer's slice, if the mutator has the credit for it. */
static uint64_t help_ns(generation *old) {
    lull_trial *trial = old->trial;
    if (!old->collecting || !trial->policy->pace) return 0;
    lull_pace pace = trial->policy->pace(
        trial->state, &(lull_pacer_input){old->progress, CAPACITY - old->used,
                                          CAPACITY - old->used_at_start, LULL_SIMULATED_TARGET_NS});
    uint64_t slice = lull_min(pace.slice_ns, LULL_SIMULATED_TARGET_NS);
    if (!slice || pace.share >= 1) return slice;
    double share = fmax(pace.share, 0);
    old->credit_ns = lull_pacer_credit_ns(old->credit_ns, share, STEP_NS, 0);
    if (old->credit_ns < (int64_t)lull_min(slice, LULL_MOST_CREDIT_NS)) return 0;
    old->credit_ns = lull_pacer_credit_ns(old->credit_ns, share, slice, slice);
    return slice;
}

/* The marker goes on while the mutator helps, so help counts twice. Returns the time it all took.
 */
static uint64_t run_a_millisecond(generation *old, size_t growth) {
    lull_outcome *outcome = &old->trial->outcome;
    uint64_t elapsed_ns = 0;
    for (unsigned step = 0; step < STEPS_PER_MS; step++) {
        uint64_t slice = help_ns(old), ns = STEP_NS + slice;
        outcome->assist_ns += slice;
        outcome->longest_slice_ns = lull_max(outcome->longest_slice_ns, slice);
        old->cycle_ns += ns;
        elapsed_ns += ns;
        if (old->collecting)
            advance_cycle(old, lull_trial_jittered(old->trial, (double)(ns + slice)));
        promote(old, growth / STEPS_PER_MS);
    }
    return elapsed_ns;
}

static bool is_due(const generation *old, size_t growth) {
    const lull_trial *trial = old->trial;
    lull_trigger_input input = lull_trigger_input_from(
        &old->history, (lull_occupancy){old->used, CAPACITY - old->used, growth});
    if (trial->outcome.cycles || trial->outcome.exhaustions) input.live_bytes = LIVE;
    return trial->policy->is_due ? trial->policy->is_due(trial->state, &input)
                                 : lull_built_in_trigger.is_due(NULL, &input);
}

void lull_simulate_cycles(lull_trial *trial) {
    generation old = {trial, .used = LIVE};
    for (unsigned ms = 0; ms < LULL_SIMULATED_MS; ms++) {
        size_t growth = (size_t)(GROWTH_PER_MS * lull_trial_level(trial, ms));
        lull_history_add_growth(&old.history, growth, run_a_millisecond(&old, growth));
        if (old.collecting || !is_due(&old, growth)) continue;
        old.collecting = true;
        old.used_at_start = old.used;
        old.progress = 0;
        old.cycle_ns = 0;
    }
}
