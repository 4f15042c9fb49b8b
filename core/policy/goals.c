#include "policy/policy.h"

/* Long enough a memory to spread a full collection over the young ones that follow it. */
#define KEPT_SHARE 0.9

/* Below this, a smaller eden saves no memory worth having. */
#define LEAST_FOOTPRINT (256 * LULL_KIB)

void lull_goals_learn(lull_goals *goals, uint64_t pause_ns, uint64_t since_last_pause_ns) {
    goals->collecting_ns = goals->collecting_ns * KEPT_SHARE + (double)pause_ns;
    goals->elapsed_ns = goals->elapsed_ns * KEPT_SHARE + (double)since_last_pause_ns;
}

size_t lull_eden_for_goals(const lull_goals *goals, size_t eden, size_t for_pause_target,
                           uint64_t time_ratio) {
    bool too_slow = goals->collecting_ns * (double)(1 + time_ratio) > goals->elapsed_ns;
    size_t wanted = too_slow ? 2 * eden : eden - eden / 20;
    return lull_clamp(for_pause_target, 32 * LULL_KIB, lull_max(wanted, LEAST_FOOTPRINT));
}
