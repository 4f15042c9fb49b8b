/* Policies: pure functions of samples, with no heap and no clock. */
#ifndef LULL_KIT_POLICY_H
#define LULL_KIT_POLICY_H

#include <lull/kit/layout.h>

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

typedef struct lull_evacuation_sample {
    size_t eden_bytes;
    size_t eden_work, survivor_work, old_work;
    uint64_t copy_ns, fixed_ns;
    uint64_t target_ns; /* Or 0. */
} lull_evacuation_sample;

void lull_predictor_learn(lull_predictor *predictor, const lull_evacuation_sample *sample);
size_t lull_predict_eden_work(const lull_predictor *predictor, size_t eden_bytes);
uint64_t lull_predict_work_ns(const lull_predictor *predictor, size_t work, bool mixed);
uint64_t lull_predict_pause_ns(const lull_predictor *predictor, size_t work, bool mixed);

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

void lull_eden_growth_learn(lull_eden_growth *growth, size_t eden_bytes, size_t older_survivors,
                            size_t newer_survivors);
size_t lull_eden_growth_limit(const lull_eden_growth *growth, unsigned mutators);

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

void lull_tenuring_update(lull_tenuring *tenuring, const lull_survival_sample *sample,
                          size_t survivor_budget, unsigned max_age);

/* A decaying mean, padded with three deviations: HotSpot's guess at the next promotion. */
typedef struct lull_padded_mean {
    double mean, deviation;
    unsigned samples;
} lull_padded_mean;

void lull_padded_add(lull_padded_mean *padded, size_t sample);
size_t lull_padded(const lull_padded_mean *padded);

/* Adaptive sizing: decaying sums of the time in pauses and of all time. */
typedef struct lull_goals {
    double collecting_ns, elapsed_ns;
} lull_goals;

void lull_goals_learn(lull_goals *goals, uint64_t pause_ns, uint64_t since_last_pause_ns);

/* The next eden. It is never above what the pause target allows; under that it grows while
 * collecting takes over 1 / (1 + time_ratio) of the time, and otherwise shrinks. */
size_t lull_eden_for_goals(const lull_goals *goals, size_t eden, size_t for_pause_target,
                           uint64_t time_ratio);

/* How far a heap that sizes itself lets its old generation grow between two markings: the
 * square-root rule of MemBalancer (Kirisame, Shenoy and Panchekha). */
typedef struct lull_balance {
    size_t spare_bytes;    /* Added to the rule's result. */
    unsigned most_percent; /* Of what is live, for that result. */
    size_t live_bytes;
    double grown_bytes, elapsed_ns; /* Decaying sums, over the last markings. */
    double marked_bytes, marking_ns;
} lull_balance;

#define LULL_USUAL_BALANCE                                                                         \
    { .most_percent = 60 }
#define LULL_LEAST_HEADROOM (6 * LULL_MIB)

typedef struct lull_marking_sample {
    size_t grown_bytes, live_bytes; /* Since the marking before began, and as this one found. */
    uint64_t elapsed_ns, marking_ns;
} lull_marking_sample;

void lull_balance_learn(lull_balance *balance, lull_marking_sample sample);
size_t lull_balanced_headroom(const lull_balance *balance);

/* The trigger: when a concurrent cycle must start in order to end in time. Headroom is what the
 * old generation can still take. */
typedef struct lull_trigger {
    lull_series growth_per_ns, cycle_ns_per_byte;
} lull_trigger;

typedef struct lull_occupancy {
    size_t used, headroom;
    size_t next_growth; /* How much may become old before the trigger is asked again. */
} lull_occupancy;

void lull_trigger_learn_growth(lull_trigger *trigger, size_t bytes, uint64_t ns);
void lull_trigger_learn_cycle(lull_trigger *trigger, size_t used_at_start, uint64_t ns);
bool lull_trigger_due(const lull_trigger *trigger, lull_occupancy occupancy);

/* The pacer: how long a mutator should help before it allocates again; 0 while the cycle is on
 * schedule. `progress` runs from 0 to 1. */
uint64_t lull_pacer_slice_ns(double progress, size_t headroom, size_t headroom_at_start,
                             uint64_t target_ns);

bool lull_pacer_is_critical(size_t headroom, size_t headroom_at_start);

/* The share of a thread's time that the collector may take. It rises to 1 as headroom runs out. */
double lull_pacer_share(double progress, size_t headroom, size_t headroom_at_start);

/* The time that it may take now: it earns that share of what has elapsed, and pauses use it up too.
 */
int64_t lull_pacer_credit_ns(int64_t credit_ns, double share, uint64_t elapsed_ns,
                             uint64_t paused_ns);

#endif
