/* Simulated loads, for the tests of a policy. They have no heap and no clock, so a seed always
 * gives the same outcome. The models are simple: they catch a policy that is unstable or late, and
 * only a real run tells how fast one is. docs/policies.md describes them. */
#ifndef LULL_SIMULATION_H
#define LULL_SIMULATION_H

#include <lull/policy.h>

LULL_BEGIN_DECLS

/* For how long the mutator runs, not counting pauses and help; and its pause target. */
#define LULL_SIMULATED_MS 60000
#define LULL_SIMULATED_TARGET_NS 2000000

/* How much the mutator keeps alive. At level 1 it is heavy: an old generation's cycles have to
 * follow each other closely, and eden has to be small. Levels go from 0 to 10. */
typedef struct lull_load {
    double levels[2];
    unsigned period_ms;      /* For which each level holds in turn. With 0, the first stays. */
    unsigned jitter_percent; /* Rates and costs are off by up to this much either way. */
    uint64_t seed;
} lull_load;

typedef enum lull_load_shape {
    LULL_LOAD_STEADY,
    LULL_LOAD_STEP,        /* From a ninth of the level up to it, half way through. */
    LULL_LOAD_OSCILLATING, /* Between the same two, every third of a second. */
    LULL_LOAD_JITTERY,     /* Off by up to 90%. */
    LULL_LOAD_SHAPES
} lull_load_shape;

lull_load lull_load_of(lull_load_shape shape, double level, uint64_t seed);

/* What does not apply to the policy's kind is 0. */
typedef struct lull_outcome {
    /* A pacer or a trigger. An exhaustion is a full collection, since a cycle ended too late. */
    uint64_t cycles, exhaustions, assist_ns, longest_slice_ns;
    /* Young sizing. */
    uint64_t pauses, pauses_over_target, promoted_bytes;
    /* Young sizing, or a choice of regions. */
    uint64_t copied_bytes;
    /* The policy's own, in the order of its table. */
    uint64_t counters[LULL_MAX_COUNTERS];
} lull_outcome;

/* Runs a policy of any kind, with `options` such as "gain=0.5" or NULL. A pacer has lull's own
 * trigger beside it, and a trigger has no pacer. Since this is for tests, a bad option, descriptor
 * or load ends the process with a message. */
lull_outcome lull_simulate(const lull_policy *policy, const char *options, lull_load load);

/* What LULL_POLICY defines, for a test that is linked with the module's source. */
extern const lull_policy lull_policy_module;

LULL_END_DECLS

#endif
