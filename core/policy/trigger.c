/* When a concurrent cycle must start in order to end in time. */
#include "policy/policy.h"
#include <math.h>

/* A cycle starts with room for this many times the growth that is expected while it runs... */
#define SAFETY_FACTOR 1.5
/* ...and with at least this share of the old generation, against a surge. */
#define MIN_HEADROOM_SHARE 0.08

void lull_history_add_growth(lull_cycle_history *history, size_t bytes, uint64_t ns) {
    lull_series_add(&history->growth_per_ns, (double)bytes / (double)(ns + 1));
}

void lull_history_add_cycle(lull_cycle_history *history, size_t used_at_start, uint64_t ns) {
    /* A cycle in a nearly empty heap is all fixed costs, which do not grow with it. */
    lull_series_add(&history->cycle_ns_per_byte,
                    (double)(ns + 1) / (double)lull_max(used_at_start, LULL_MIB));
}

lull_trigger_input lull_trigger_input_from(const lull_cycle_history *history, lull_occupancy now) {
    return (lull_trigger_input){now.used, now.headroom, now.next_growth,
                                .growth_per_ns = lull_series_high(&history->growth_per_ns, 0),
                                .cycle_ns_per_byte =
                                    lull_series_high(&history->cycle_ns_per_byte, 0)};
}

static bool is_due(void *state, const lull_trigger_input *now) {
    (void)state;
    double capacity = (double)(now->used + now->headroom);
    double growth = now->growth_per_ns * now->cycle_ns_per_byte * (double)now->used;
    double needed = now->cycle_ns_per_byte > 0 ? SAFETY_FACTOR * growth : capacity / 2;
    /* Starting with more free than half of what is there to gain only adds cycles. */
    needed = fmax(fmin(needed, capacity / 2), MIN_HEADROOM_SHARE * capacity);
    return (double)now->headroom <= needed + (double)now->next_growth;
}

const lull_policy lull_built_in_trigger = {LULL_POLICY_VERSION, .name = "built-in",
                                           .is_due = is_due};
