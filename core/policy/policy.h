/* The built-in policies and predictors: pure functions of samples, with no heap and no clock. */
#ifndef LULL_CORE_POLICY_H
#define LULL_CORE_POLICY_H

#include <lull/kit/policy.h>

typedef struct lull_evacuation_sample {
    size_t eden_bytes;
    size_t eden_work, survivor_work, old_work;
    uint64_t copy_ns, fixed_ns;
    uint64_t target_ns; /* Or 0. */
} lull_evacuation_sample;

void lull_predictor_learn(lull_predictor *predictor, const lull_evacuation_sample *sample);
size_t lull_predict_eden_work(const lull_predictor *predictor, size_t eden_bytes);
uint64_t lull_predict_pause_ns(const lull_predictor *predictor, size_t work, bool mixed);

void lull_eden_growth_learn(lull_eden_growth *growth, size_t eden_bytes, size_t older_survivors,
                            size_t newer_survivors);
size_t lull_eden_growth_limit(const lull_eden_growth *growth, unsigned mutators);

void lull_tenuring_update(lull_tenuring *tenuring, const lull_survival_sample *sample,
                          size_t survivor_budget, unsigned max_age);

void lull_padded_add(lull_padded_mean *padded, size_t sample);
size_t lull_padded(const lull_padded_mean *padded);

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

/* What a cycle has learnt for its trigger. */
typedef struct lull_cycle_history {
    lull_series growth_per_ns, cycle_ns_per_byte;
} lull_cycle_history;

void lull_history_add_growth(lull_cycle_history *history, size_t bytes, uint64_t ns);
void lull_history_add_cycle(lull_cycle_history *history, size_t used_at_start, uint64_t ns);
lull_trigger_input lull_trigger_input_from(const lull_cycle_history *history, lull_occupancy now);

/* The time that the collector may take from a thread now. It earns the pacer's share of what has
 * elapsed, and pauses use it up too. */
#define LULL_MOST_CREDIT_NS (500 * LULL_MICROSECOND)
int64_t lull_pacer_credit_ns(int64_t credit_ns, double share, uint64_t elapsed_ns,
                             uint64_t paused_ns);

/* The size of a thread's nursery, and for how long it does without one. Zeroed is the start. */
typedef struct lull_nursery_sizing {
    lull_series survival, ns_per_work;
    size_t aside_bytes; /* The next time that it steps aside. */
    unsigned setbacks;  /* In a row. */
} lull_nursery_sizing;

typedef struct lull_nursery_sample {
    size_t allocated_bytes;
    size_t old_bytes; /* Of those, what was copied or tenured. */
    size_t work;      /* Of copying, as the predictor counts it; 0 if it was tenured. */
    uint64_t ns;
} lull_nursery_sample;

/* Returns how much to allocate old before the next nursery. */
size_t lull_nursery_learn(lull_nursery_sizing *sizing, lull_nursery_sample sample);
size_t lull_nursery_size(const lull_nursery_sizing *sizing);

/* Past this, a collection is given up. */
size_t lull_nursery_most_work(const lull_nursery_sizing *sizing);

const lull_policy *lull_default_policy(lull_policy_kind kind);
bool lull_policy_validate(const lull_policy *policy, lull_error *error);

extern const lull_policy lull_built_in_pacer, lull_built_in_trigger, lull_regions_by_value,
    lull_regions_at_random, lull_regions_oldest_first;

#endif
