/* A workload: set up live data, take steps, and fold what is left into a checksum. Each of a run's
 * threads has an instance of its own, in one heap. */
#ifndef LULL_WORKLOAD_H
#define LULL_WORKLOAD_H

#include <lull/lull.h>

LULL_BEGIN_DECLS

/* The first member of a workload's own struct, the rest of which starts zeroed. */
typedef struct lull_instance {
    lull_mutator *m;
    uint64_t size, random_state, checksum;
    void *shared; /* The same zeroed `shared_bytes` for all instances. */
    /* Ends the whole run. It does not return. */
    void (*fail)(struct lull_instance *self, const lull_error *error);
} lull_instance;

typedef struct lull_workload {
    const char *name, *summary;
    const char *shape; /* LULL_SHAPE, as it was compiled. */
    uint64_t min_size, max_size;
    uint64_t default_size, default_warmup, default_ops;
    uint64_t (*peak_live_bytes)(uint64_t size); /* Of one instance, for the default heap. */

    size_t instance_bytes, shared_bytes;
    void (*set_up)(lull_instance *self);
    void (*step)(lull_instance *self, uint64_t number);
    void (*finish)(lull_instance *self);

    /* Optional, on the first instance: before any is set up, and after all have finished. */
    void (*set_up_shared)(lull_instance *self);
    void (*finish_shared)(lull_instance *self);
} lull_workload;

/* Defines a workload: LULL_WORKLOAD(ring, .summary = ...). The built-in ones are compiled once for
 * each shape of the barriers. */
#ifdef LULL_UNHOOKED
#define LULL_SHAPED(name) lull_unhooked_##name
#else
#define LULL_SHAPED(name) lull_general_##name
#endif
#define LULL_WORKLOAD(id, ...)                                                                     \
    const lull_workload LULL_SHAPED(id) = {.name = #id, .shape = LULL_SHAPE, __VA_ARGS__}

/* Each ends with NULL. */
extern const lull_workload *const lull_general_workloads[], *const lull_unhooked_workloads[];

#define LULL_CHECKSUM_START UINT64_C(0xcbf29ce484222325)

LULL_END_DECLS

#endif
