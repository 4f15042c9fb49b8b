/* Policies: the decisions of a collector that a small module can replace. Each is one function,
 * from numbers to a decision, with no heap and no clock. docs/policies.md says how to write one.
 *
 * A policy that has `state` is called by one thread at a time, and must not block. */
#ifndef LULL_POLICY_H
#define LULL_POLICY_H

#include <lull/options.h>
#include <lull/telemetry.h>

LULL_BEGIN_DECLS

typedef enum lull_policy_kind {
    LULL_PACER,
    LULL_TRIGGER,
    LULL_YOUNG_SIZING,
    LULL_REGION_CHOICE,
    LULL_POLICY_KINDS
} lull_policy_kind;

/* The pacer is asked whenever a mutator has allocated about 12 KiB during a cycle. */
typedef struct lull_pacer_input {
    double progress;                    /* Of the cycle towards giving memory back, from 0 to 1. */
    size_t headroom, headroom_at_start; /* What the old generation can still take, in bytes. */
    uint64_t target_ns;                 /* The pause target, or less for very short slices. */
} lull_pacer_input;

typedef struct lull_pace {
    uint64_t slice_ns; /* For how long the mutator is to help now, up to the target; or 0. */
    double share; /* Of its time, for help and pauses together. It skips slices to keep under 1. */
} lull_pace;

/* The trigger is asked at each young collection, or as the pacer is, while no cycle runs. */
typedef struct lull_trigger_input {
    size_t used, headroom; /* Of the old generation, in bytes. */
    size_t next_growth;    /* How much may become old before the trigger is asked again. */
    size_t live_bytes;     /* As the last marking found; 0 before the first. */
    /* Nine recent samples in ten stayed under these. Each is 0 until it has a sample. */
    double growth_per_ns;     /* Bytes that become old. */
    double cycle_ns_per_byte; /* A cycle's time, over `used` at its start. */
} lull_trigger_input;

typedef struct lull_young_sizes {
    size_t eden_bytes, survivor_bytes;
    unsigned tenuring_age; /* A survivor of this age is promoted; 0 promotes straight from eden. */
} lull_young_sizes;

/* Young sizing is asked at the start, with no collection to tell of, and after each young one. */
typedef struct lull_young_sizing_input {
    lull_young_sizes built_in; /* What lull would choose, so a policy may change only a part. */
    size_t most_eden_bytes;    /* That there is room for. A larger answer is cut down to it. */
    unsigned max_age;          /* Likewise. */
    uint64_t target_ns;

    lull_young_sizes last;                  /* In force for the collection that has just ended. */
    uint64_t pause_ns, mutator_ns;          /* Its time, and the time since the one before. */
    size_t allocated_bytes, promoted_bytes; /* In eden before it, and made old by it. */
    size_t survived_bytes;                  /* Of eden. */
    size_t bytes_by_age[LULL_MAX_AGE + 1];  /* In the survivor space now. */
} lull_young_sizing_input;

/* The choice of regions ranks each candidate twice in a cycle: before its remembered set is built,
 * which decides whether it gets one, and after. */
typedef struct lull_region_input {
    size_t live_bytes, garbage_bytes, remembered_slots;
    size_t work;  /* Predicted for evacuating it, in bytes copied, with its distance priced in. */
    uint64_t age; /* How many regions have become old since this one did. */
} lull_region_input;

/* A uint64_t at `offset` in the policy's state, which results show beside the collector's. */
typedef struct lull_policy_counter {
    const char *name;
    size_t offset;
} lull_policy_counter;

typedef struct lull_policy {
    uint32_t size; /* These two come first in every release. */
    const char *version;
    const char *name, *summary;

    /* Each heap gives it this many zeroed bytes, with the options stored at their offsets. */
    size_t state_bytes;
    const lull_option *options;
    const lull_policy_counter *counters; /* Both end with a row that has no name. */

    /* Exactly one of these, which gives its kind. */
    lull_pace (*pace)(void *state, const lull_pacer_input *input);
    bool (*is_due)(void *state, const lull_trigger_input *input);
    lull_young_sizes (*size_young)(void *state, const lull_young_sizing_input *input);
    double (*rank)(void *state, const lull_region_input *input); /* The highest goes first. */
} lull_policy;

/* Defines a module's descriptor: LULL_POLICY = {LULL_POLICY_VERSION, .name = ...}; */
#define LULL_POLICY LULL_EXPORT const lull_policy lull_policy_module
#define LULL_POLICY_VERSION .size = sizeof(lull_policy), .version = LULL_VERSION

/* The option that chooses one: "pacer", "trigger", "young-sizing" or "region-choice". */
const char *lull_policy_kind_name(lull_policy_kind kind);

/* The kind that a valid descriptor is of. */
lull_policy_kind lull_policy_kind_of(const lull_policy *policy);

/* Never NULL. */
const lull_option *lull_policy_options(const lull_policy *policy);

/* Loads and checks the module at `path`, which must have a slash in it, and keeps it loaded. */
const lull_policy *lull_policy_load(const char *path, lull_error *error);

/* A built-in policy by its name, or a module by its path. `kind` is lull_policy_kind_name's. */
const lull_policy *lull_policy_find(const char *kind, const char *name, lull_error *error);

/* The one in force, or NULL if the heap's collector has no option for that kind. */
const lull_policy *lull_policy_of(const lull_heap *heap, lull_policy_kind kind);

LULL_END_DECLS

#endif
