/* What a collector gives the framework. */
#ifndef LULL_KIT_COLLECTOR_H
#define LULL_KIT_COLLECTOR_H

#include <lull/kit/base.h>

/* For LULL_BARRIER_HOOK_*. Each does the access itself, on the mutator, and is no safepoint. */
typedef struct lull_access_hooks {
    lull_ref (*load)(lull_thread *thread, lull_slot *slot, bool weak);
    void (*store)(lull_thread *thread, lull_ref holder, lull_slot *slot, lull_ref value,
                  bool initialising);
    bool (*compare_and_swap)(lull_thread *thread, lull_ref holder, lull_slot *slot,
                             lull_ref *expected, lull_ref desired);
} lull_access_hooks;

struct lull_collector {
    uint32_t size; /* These two come first in every release. */
    const char *version;
    const char *name, *summary;

    /* The heap's `state` is this many zeroed bytes, with the options stored at their offsets. */
    size_t state_bytes;
    const lull_option *options;

    /* Before any mutator attaches. If it fails without filling `error`, errno is the cause. */
    bool (*start)(lull_heap *heap, lull_error *error);

    /* Between `min_bytes` and `max_bytes` for small objects, or an empty span to ask for a
     * collection. The framework zeroes it. Like the next two, it is called by any number of
     * mutators at once, or by the leader of a pause, and must not reach a safepoint. */
    lull_span (*refill)(lull_heap *heap, size_t min_bytes, size_t max_bytes);

    /* Whether a large object may take its blocks without a collection first. */
    bool (*admit_large)(lull_heap *heap, size_t bytes);

    /* Puts a zeroed large object, which nothing refers to yet, in a space. */
    void (*adopt_large)(lull_heap *heap, lull_ref object);

    /* On the leader of a pause. It may do more than it is asked, and counts what it does. */
    void (*collect)(lull_pause *pause, lull_collection collection);

    /* Optional. Tells the verifier which invariants hold now. The world is stopped. */
    void (*declare_invariants)(lull_verifier *verifier);

    lull_access_hooks access;
};

/* Opens each descriptor. */
#define LULL_COLLECTOR_HEADER .size = sizeof(lull_collector), .version = LULL_VERSION

#endif
