#include "policy/policy.h"
#include <math.h>

/* A pause is planned to take this share of the target. The rest absorbs what cannot be foreseen. */
#define PLANNED_SHARE 0.4
/* Eden is sized as if at least this much of it will survive. */
#define ASSUMED_SURVIVAL 0.5
/* More than this is remembered slots, which have a budget of their own. */
#define MAX_WORK_PER_EDEN_BYTE 3.0
/* Until there are samples: slow enough for any machine with cold caches. */
#define FIRST_COST_NS 1.5
#define FIRST_FIXED_NS 20000.0
/* Added to each sample's work, so that the start-up time of a tiny one is not taken for its cost.
 */
#define START_UP_WORK (32 * LULL_KIB)

/* Costly pauses come in runs, so one that comes near the target makes the next hundreds shorter. */
#define NEAR_MISS_SHARE 0.75
#define CAUTION_PER_NEAR_MISS 0.5
#define MOST_CAUTION 1.5
#define CAUTION_KEPT 0.998

static double cost_ns(const lull_predictor *predictor, bool mixed) {
    double young = lull_series_high(&predictor->young_cost, FIRST_COST_NS);
    return mixed ? lull_series_high(&predictor->mixed_cost, fmax(2 * young, FIRST_COST_NS)) : young;
}

static double fixed_ns(const lull_predictor *predictor) {
    return lull_series_high(&predictor->fixed_ns, FIRST_FIXED_NS);
}

void lull_predictor_learn(lull_predictor *predictor, const lull_evacuation_sample *sample) {
    size_t work = sample->eden_work + sample->survivor_work + sample->old_work;
    double cost = (double)(sample->copy_ns + 1) / (double)(work + START_UP_WORK);
    lull_series *costs = sample->old_work ? &predictor->mixed_cost : &predictor->young_cost;
    /* With next to no work, a sample says little of what a unit costs. It may undo an outlier,
     * which would otherwise keep every later pause as small, but it earns no more trust than that.
     */
    if (work < START_UP_WORK)
        cost = fmax(cost, fmin(cost_ns(predictor, sample->old_work), FIRST_COST_NS));
    lull_series_add(costs, cost);
    bool is_near_miss =
        sample->target_ns && (double)sample->copy_ns > NEAR_MISS_SHARE * (double)sample->target_ns;
    predictor->caution = is_near_miss
                             ? fmin(predictor->caution + CAUTION_PER_NEAR_MISS, MOST_CAUTION)
                             : predictor->caution * CAUTION_KEPT;
    lull_series_add(&predictor->fixed_ns, (double)sample->fixed_ns);
    if (sample->eden_bytes)
        lull_series_add(
            &predictor->work_per_eden_byte,
            fmin((double)sample->eden_work / (double)sample->eden_bytes, MAX_WORK_PER_EDEN_BYTE));
}

size_t lull_predict_eden_work(const lull_predictor *predictor, size_t eden_bytes) {
    return (size_t)((double)eden_bytes * lull_series_high(&predictor->work_per_eden_byte, 1));
}

uint64_t lull_predict_work_ns(const lull_predictor *predictor, size_t work, bool mixed) {
    return (uint64_t)((double)work * cost_ns(predictor, mixed));
}

uint64_t lull_predict_pause_ns(const lull_predictor *predictor, size_t work, bool mixed) {
    return (uint64_t)fixed_ns(predictor) + lull_predict_work_ns(predictor, work, mixed);
}

size_t lull_work_budget(const lull_predictor *predictor, uint64_t target_ns, bool mixed) {
    /* When the fixed part alone breaks the target, ever smaller pauses would only add to it. */
    double planned = (double)target_ns * PLANNED_SHARE / (1 + predictor->caution);
    return (size_t)(fmax(planned - fixed_ns(predictor), planned / 2) / cost_ns(predictor, mixed));
}

size_t lull_eden_for_work(const lull_predictor *predictor, size_t work) {
    double load = lull_series_high(&predictor->work_per_eden_byte, 1);
    return (size_t)((double)work / fmax(load, ASSUMED_SURVIVAL));
}
