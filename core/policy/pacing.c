/* When a concurrent cycle starts, and when mutators must help it. */
#include <lull/kit/policy.h>
#include <math.h>

/* A cycle starts with room for this many times the growth that is expected while it runs... */
#define SAFETY_FACTOR 1.5
/* ...and with at least this share of the old generation, against a surge. */
#define MIN_HEADROOM_SHARE 0.08

/* A cycle is on schedule while it has used no more of its headroom than GRACE, plus what its
 * progress has earned, up to nearly all of it at the end. */
#define GRACE 0.35
#define EARNED 0.6
#define CRITICAL 0.85
#define USUAL_SLICE_NS (100 * LULL_MICROSECOND)

void lull_trigger_learn_growth(lull_trigger *trigger, size_t bytes, uint64_t ns) {
    lull_series_add(&trigger->growth_per_ns, (double)bytes / (double)(ns + 1));
}

void lull_trigger_learn_cycle(lull_trigger *trigger, size_t used_at_start, uint64_t ns) {
    /* A cycle in a nearly empty heap is all fixed costs, which do not grow with it. */
    lull_series_add(&trigger->cycle_ns_per_byte,
                    (double)ns / (double)lull_max(used_at_start, LULL_MIB));
}

bool lull_trigger_due(const lull_trigger *trigger, lull_occupancy occupancy) {
    double capacity = (double)(occupancy.used + occupancy.headroom);
    double duration = lull_series_high(&trigger->cycle_ns_per_byte, 0) * (double)occupancy.used;
    double growth = lull_series_high(&trigger->growth_per_ns, 0) * duration;
    double needed = trigger->cycle_ns_per_byte.added ? SAFETY_FACTOR * growth : capacity / 2;
    /* Starting with more free than half of what is there to gain only adds cycles. */
    needed = fmax(fmin(needed, capacity / 2), MIN_HEADROOM_SHARE * capacity);
    return (double)occupancy.headroom <= needed + (double)occupancy.next_growth;
}

uint64_t lull_pacer_slice_ns(double progress, size_t headroom, size_t headroom_at_start,
                             uint64_t target_ns) {
    double used = 1 - (double)headroom / (double)(headroom_at_start + 1);
    if (used <= GRACE + EARNED * progress) return 0;
    return used > CRITICAL ? target_ns / 4 : lull_min(USUAL_SLICE_NS, target_ns / 16);
}
