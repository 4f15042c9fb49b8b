/* A young generation, for its sizing. The mutator allocates 250 KB in each millisecond. At level 1
 * a quarter of that outlives the millisecond, and then lasts for 50 more on average. */
#include "trial.h"
#include <math.h>
#include <string.h>

enum { ALLOCATED_PER_MS = 250000, MOST_EDEN = 64000000, FIXED_PAUSE_NS = 100000 };
#define SURVIVING_SHARE 0.25
#define MEAN_LIFETIME_MS 50.0
#define COPY_NS_PER_BYTE 1.0

typedef struct generation {
    lull_trial *trial;
    lull_predictor predictor;
    lull_tenuring tenuring;
    lull_young_sizing_input news;
    size_t eden_used;
    double live[LULL_MAX_AGE + 1]; /* By age, which is 0 in eden. */
} generation;

/* The core of lull's own choice, without its regard for caches and for the old generation. */
static lull_young_sizes proposal(const generation *young) {
    size_t work = lull_work_budget(&young->predictor, LULL_SIMULATED_TARGET_NS, false);
    size_t eden = lull_min(lull_eden_for_work(&young->predictor, work), MOST_EDEN);
    return (lull_young_sizes){eden, lull_min(work, eden) / 4, young->tenuring.age};
}

static void resize(generation *young) {
    const lull_trial *trial = young->trial;
    young->news.built_in = proposal(young);
    lull_young_sizes chosen = trial->policy->size_young(trial->state, &young->news);
    young->news.last = (lull_young_sizes){lull_min(chosen.eden_bytes, MOST_EDEN),
                                          lull_min(chosen.survivor_bytes, MOST_EDEN),
                                          (unsigned)lull_min(chosen.tenuring_age, LULL_MAX_AGE)};
}

/* The older survivors get the survivor space first, and what does not fit is promoted. */
static lull_survival_sample age_survivors(generation *young) {
    lull_young_sizing_input *news = &young->news;
    lull_survival_sample sample = {0};
    size_t room = news->last.survivor_bytes;
    news->promoted_bytes = 0;
    for (unsigned age = LULL_MAX_AGE + 1; age--;) {
        size_t live = (size_t)young->live[age];
        size_t kept = age < news->last.tenuring_age ? lull_min(live, room) : 0;
        sample.survivors_before += news->bytes_by_age[age];
        if (age) sample.survived_again += live;
        if (kept) young->live[age + 1] = (double)(sample.bytes_by_age[age + 1] = kept);
        young->live[age] = 0;
        news->promoted_bytes += live - kept;
        room -= kept;
    }
    memcpy(news->bytes_by_age, sample.bytes_by_age, sizeof news->bytes_by_age);
    return sample;
}

static void collect(generation *young) {
    lull_young_sizing_input *news = &young->news;
    news->allocated_bytes = young->eden_used;
    news->mutator_ns = young->eden_used / ALLOCATED_PER_MS * LULL_MILLISECOND;
    news->survived_bytes = (size_t)young->live[0];
    young->eden_used = 0;
    lull_survival_sample sample = age_survivors(young);
    size_t copied = news->survived_bytes + sample.survived_again;
    uint64_t copy_ns =
        (uint64_t)lull_trial_jittered(young->trial, (double)copied * COPY_NS_PER_BYTE);
    news->pause_ns = FIXED_PAUSE_NS + copy_ns;

    lull_tenuring_update(&young->tenuring, &sample, news->last.survivor_bytes, LULL_MAX_AGE);
    lull_predictor_learn(&young->predictor,
                         &(lull_evacuation_sample){news->allocated_bytes, news->survived_bytes,
                                                   sample.survived_again, 0, copy_ns,
                                                   FIXED_PAUSE_NS, LULL_SIMULATED_TARGET_NS});
    lull_outcome *outcome = &young->trial->outcome;
    outcome->pauses++;
    outcome->pauses_over_target += news->pause_ns > LULL_SIMULATED_TARGET_NS;
    outcome->promoted_bytes += news->promoted_bytes;
    outcome->copied_bytes += copied;
}

void lull_simulate_young(lull_trial *trial) {
    generation young = {trial, .tenuring = {LULL_MAX_AGE},
                        .news = {.most_eden_bytes = MOST_EDEN,
                                 .max_age = LULL_MAX_AGE,
                                 .target_ns = LULL_SIMULATED_TARGET_NS}};
    resize(&young);
    for (unsigned ms = 0; ms < LULL_SIMULATED_MS; ms++) {
        for (unsigned age = 0; age <= LULL_MAX_AGE; age++)
            young.live[age] *= 1 - 1 / MEAN_LIFETIME_MS;
        young.live[0] += ALLOCATED_PER_MS * fmin(SURVIVING_SHARE * lull_trial_level(trial, ms), 1);
        young.eden_used += ALLOCATED_PER_MS;
        if (young.eden_used < young.news.last.eden_bytes) continue;
        collect(&young);
        resize(&young);
    }
}
