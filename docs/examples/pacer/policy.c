/* A proportional pacer: the further a cycle lags behind its schedule, the more of a mutator's time
 * goes to helping it. */
#include <lull/policy.h>

/* A cycle may use this much of its headroom at once, and should end having used no more than GOAL.
 * Past LAST_RESORT, a stall is better than a full collection. */
#define GRACE 0.1
#define GOAL 0.75
#define LAST_RESORT 0.9

typedef struct pacer {
    double gain;
    uint64_t longest_slice_ns;
    uint64_t on_schedule, behind_schedule;
} pacer;

static lull_pace pace(void *state, const lull_pacer_input *now) {
    pacer *self = state;
    double used = 1 - (double)now->headroom / (double)(now->headroom_at_start + 1);
    double lag = used - (GRACE + (GOAL - GRACE) * now->progress);
    if (lag <= 0) {
        self->on_schedule++;
        return (lull_pace){0};
    }
    self->behind_schedule++;
    if (used > LAST_RESORT) return (lull_pace){now->target_ns / 4, 1};
    uint64_t slice_ns = now->target_ns / 8;
    if (slice_ns > self->longest_slice_ns) slice_ns = self->longest_slice_ns;
    return (lull_pace){slice_ns, self->gain * lag};
}

LULL_POLICY = {
    LULL_POLICY_VERSION,
    .name = "pacer",
    .summary = "Mutators help in proportion to the cycle's lag",
    .state_bytes = sizeof(pacer),
    .options =
        (const lull_option[]){
            LULL_REAL_OPTION(
                "gain", offsetof(pacer, gain), "4", 0, 1000,
                "The share of time to help for, over the lag as a share of the headroom"),
            {"longest-slice", LULL_OPTION_TIME, offsetof(pacer, longest_slice_ns), "100us", 1000,
             1000000000, "Of help, until the headroom is nearly gone"},
            {0}},
    .counters = (const lull_policy_counter[]){{"behind_schedule", offsetof(pacer, behind_schedule)},
                                              {"on_schedule", offsetof(pacer, on_schedule)},
                                              {0}},
    .pace = pace,
};
