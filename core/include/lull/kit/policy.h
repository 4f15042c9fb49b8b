/* Predictors, as pure functions of samples; and how a collector uses the policies of
 * <lull/policy.h>. */
#ifndef LULL_KIT_POLICY_H
#define LULL_KIT_POLICY_H

#include <lull/kit/base.h>
#include <lull/policy.h>

#define LULL_SERIES_SAMPLES 32

/* The most recent samples of one quantity. Zeroed is empty. */
typedef struct lull_series {
    double recent[LULL_SERIES_SAMPLES], sorted[LULL_SERIES_SAMPLES];
    uint64_t added;
} lull_series;

void lull_series_add(lull_series *series, double sample);

/* What nine samples in ten stay under, or `unknown` without samples. A mean would be passed by
 * half of the pauses, and the maximum would follow every hiccup of the machine. */
double lull_series_high(const lull_series *series, double unknown);

/* The predictor. An evacuation's work is counted in bytes copied, plus a charge for each
 * remembered slot; its time is a fixed part plus a learnt cost for each unit of work. */
#define LULL_SLOT_WORK 48

typedef struct lull_predictor {
    lull_series fixed_ns, young_cost, mixed_cost, work_per_eden_byte;
    double caution; /* Work is planned for 1 / (1 + this) of the usual share of the target. */
} lull_predictor;

uint64_t lull_predict_work_ns(const lull_predictor *predictor, size_t work, bool mixed);

/* The work that a pause can be given and still keep `target_ns` with room to spare. */
size_t lull_work_budget(const lull_predictor *predictor, uint64_t target_ns, bool mixed);

/* The largest eden whose collection takes `work`, and no more than twice that if survival jumps. */
size_t lull_eden_for_work(const lull_predictor *predictor, size_t work);

/* An eden that outgrows the cache slows every allocation, so it grows only while that lets more
 * objects die: while its older half survives clearly less than its newer half. Zeroed is small. */
typedef struct lull_eden_growth {
    unsigned doublings, samples;
    double bytes, extra_deaths;
} lull_eden_growth;

/* Tenuring: at which age a survivor is promoted. Age 0 promotes straight from eden. */
typedef struct lull_tenuring {
    unsigned age;
    unsigned rest;           /* Collections until ageing is tried again. */
    unsigned target_percent; /* Of the survivor space, for the dynamic age. 0 is 50. */
    bool never_early;        /* Age survivors even if they keep surviving. */
} lull_tenuring;

typedef struct lull_survival_sample {
    size_t survivors_before;               /* Bytes in the survivor space before the collection. */
    size_t survived_again;                 /* Of those. */
    size_t bytes_by_age[LULL_MAX_AGE + 1]; /* In the survivor space now. */
} lull_survival_sample;

/* A decaying mean, padded with three deviations: HotSpot's guess at the next promotion. */
typedef struct lull_padded_mean {
    double mean, deviation;
    unsigned samples;
} lull_padded_mean;

/* Adaptive sizing: decaying sums of the time in pauses and of all time. */
typedef struct lull_goals {
    double collecting_ns, elapsed_ns;
} lull_goals;

void lull_goals_learn(lull_goals *goals, uint64_t pause_ns, uint64_t since_last_pause_ns);

/* The next eden. It is never above what the pause target allows; under that it grows while
 * collecting takes over 1 / (1 + time_ratio) of the time, and otherwise shrinks. */
size_t lull_eden_for_goals(const lull_goals *goals, size_t eden, size_t for_pause_target,
                           uint64_t time_ratio);

/* The old generation, as the trigger and the pacer see it. Headroom is what it can still take. */
typedef struct lull_occupancy {
    size_t used, headroom;
    size_t next_growth; /* How much may become old before the trigger is asked again. */
} lull_occupancy;

/* A row that lets users choose a policy, and so gives the heap one of that kind. The first of the
 * built-in names is the default. */
#define LULL_POLICY_OPTION(kind, offset, help, first, ...)                                         \
    LULL_ROW(kind, LULL_OPTION_POLICY, offset, first, 0, 0, help,                                  \
             (const char *const[]){first, __VA_ARGS__})

#define LULL_REGION_CHOICE_OPTION(offset)                                                          \
    LULL_POLICY_OPTION("region-choice", offset,                                                    \
                       "Which old regions go first. Value: bytes reclaimed for each unit of "      \
                       "predicted time",                                                           \
                       "value", "random", "oldest", NULL)

/* Asks the heap's choice of regions. The highest rank goes first, and none is NaN. Any thread. */
double lull_rank_region(const lull_heap *heap, const lull_region_input *region);

#endif
