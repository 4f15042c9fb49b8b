/* A nursery is as large as keeps its collections short, and steps aside where it does not pay. */
#include "policy/policy.h"
#include <math.h>

/* Nine collections in ten are planned to take less than the first; none goes on past the second. */
#define PLANNED_NS 50000.0
#define LONGEST_NS 110000.0

/* A larger nursery would leave the cache, and more would be tenured when survival jumps. */
#define ASSUMED_SURVIVAL 0.1
#define MOST_BYTES LULL_MIB
#define LEAST_BYTES (64 * LULL_KIB)

#define FIRST_COST_NS 1.5
/* Added to each sample's work, so that the start-up time of a tiny one is not taken for its cost.
 */
#define START_UP_WORK (8 * LULL_KIB)

/* It is a setback when so much of a nursery becomes old. From the second in a row, each doubles the
 * time without one. */
enum { FUTILE_PERCENT = 60 };
#define LEAST_ASIDE (32 * LULL_KIB)
#define MOST_ASIDE (16 * LULL_MIB)

static double cost_ns(const lull_nursery_sizing *sizing) {
    return lull_series_high(&sizing->ns_per_work, FIRST_COST_NS);
}

size_t lull_nursery_learn(lull_nursery_sizing *sizing, lull_nursery_sample sample) {
    if (sample.ns) {
        lull_series_add(&sizing->survival,
                        (double)sample.work / (double)(sample.allocated_bytes + 1));
        lull_series_add(&sizing->ns_per_work,
                        (double)sample.ns / (double)(sample.work + START_UP_WORK));
    }
    if (sample.old_bytes * 100 < sample.allocated_bytes * FUTILE_PERCENT) {
        sizing->setbacks = 0;
        sizing->aside_bytes /= 4;
        return 0;
    }
    if (++sizing->setbacks < 2) return 0;
    return sizing->aside_bytes = lull_clamp(2 * sizing->aside_bytes, LEAST_ASIDE, MOST_ASIDE);
}

size_t lull_nursery_size(const lull_nursery_sizing *sizing) {
    double survival = fmax(lull_series_high(&sizing->survival, 1), ASSUMED_SURVIVAL);
    return lull_clamp((size_t)(PLANNED_NS / cost_ns(sizing) / survival), LEAST_BYTES, MOST_BYTES);
}

size_t lull_nursery_most_work(const lull_nursery_sizing *sizing) {
    return (size_t)(LONGEST_NS / cost_ns(sizing));
}
