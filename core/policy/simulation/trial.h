/* One policy under one simulated load, and the models that run it. */
#ifndef LULL_CORE_TRIAL_H
#define LULL_CORE_TRIAL_H

#include "policy/policy.h"
#include <lull/simulation.h>

#pragma GCC visibility push(hidden)

typedef struct lull_trial {
    const lull_policy *policy;
    void *state;
    lull_load load; /* Its seed advances. */
    lull_outcome outcome;
} lull_trial;

/* These two draw the load's jitter. */
double lull_trial_jittered(lull_trial *trial, double value);
double lull_trial_level(lull_trial *trial, unsigned ms);

void lull_simulate_cycles(lull_trial *trial);
void lull_simulate_young(lull_trial *trial);
void lull_simulate_regions(lull_trial *trial);

#pragma GCC visibility pop

#endif
