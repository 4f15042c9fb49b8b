/* A workload: set up live data, take steps, and fold what is left into a checksum. Each of a run's
 * threads has an instance of its own, in one heap. */
#ifndef LULL_WORKLOAD_H
#define LULL_WORKLOAD_H

#include <lull/lull.h>
#include <stdio.h>

LULL_BEGIN_DECLS

/* The first member of a workload's own struct, the rest of which starts zeroed. */
typedef struct lull_instance {
    lull_mutator *m;
    uint64_t size, random_state, checksum;
    void *shared;         /* The same zeroed `shared_bytes` for all instances. */
    const void *settings; /* `settings_bytes`, with the options stored at their offsets. */
                          /* Ends the whole run: see lull_give_up. */
    void (*on_failure)(struct lull_instance *self, const lull_error *error);
    FILE *output; /* Where the first instance may print; NULL in the others. */
} lull_instance;

/* Ends the whole run with the error's message, and the exit status for its kind. */
LULL_INLINE __attribute__((noreturn)) void lull_give_up(lull_instance *self,
                                                        const lull_error *error) {
    self->on_failure(self, error);
    __builtin_unreachable();
}

typedef struct lull_workload {
    uint32_t size; /* These two come first in every release. */
    const char *version;
    const char *name, *summary;
    const char *shape; /* LULL_SHAPE, as it was compiled. */
    uint64_t min_size, max_size;
    uint64_t default_size, default_warmup, default_ops;
    uint64_t (*peak_live_bytes)(uint64_t size,
                                const void *settings); /* Of one instance, for the default heap. */

    const lull_option *options; /* Optional: its own flags of `lull run`. */
    size_t settings_bytes;

    size_t instance_bytes, shared_bytes;
    void (*set_up)(lull_instance *self);
    void (*step)(lull_instance *self, uint64_t number);
    void (*finish)(lull_instance *self); /* Optional. */

    /* Optional, on the first instance: before any is set up, and after all have finished. */
    void (*set_up_shared)(lull_instance *self);
    void (*finish_shared)(lull_instance *self);

    /* Optional: whether these settings make one step a whole program, which may print. The defaults
     * are then one step and no warm-up, and no progress is shown. */
    bool (*is_script)(const void *settings);
} lull_workload;

/* The name that a workload's module exports. The built-in workloads are compiled once for each
 * shape of the barriers, which LULL_WORKLOAD_SET names, and each set has a list that ends with
 * NULL. */
#define LULL_JOINED(set, name) lull_##set##_##name
#define LULL_IN_SET(set, name) LULL_JOINED(set, name)
#ifdef LULL_WORKLOAD_SET
#define LULL_WORKLOAD_SYMBOL(name) LULL_IN_SET(LULL_WORKLOAD_SET, name)
#else
#define LULL_WORKLOAD_SYMBOL(name) lull_workload_module
#endif

extern const lull_workload *const lull_general_workloads[], *const lull_unhooked_workloads[],
                                                                *const lull_coloured_workloads[];

/* Defines a workload: LULL_WORKLOAD(ring, .summary = ...); */
#define LULL_WORKLOAD(id, ...)                                                                     \
    LULL_EXPORT const lull_workload LULL_WORKLOAD_SYMBOL(id) = {                                   \
        sizeof(lull_workload), LULL_VERSION, .name = #id, .shape = LULL_SHAPE, __VA_ARGS__}

#define LULL_CHECKSUM_START UINT64_C(0xcbf29ce484222325)

LULL_END_DECLS

#endif
