/* What a collector gives the framework. docs/hooks.md says who calls each hook, what is stopped
 * meanwhile, and what the hook may call. */
#ifndef LULL_KIT_COLLECTOR_H
#define LULL_KIT_COLLECTOR_H

#include <lull/kit/base.h>

/* Each does the access itself. */
typedef struct lull_access_hooks {
    /* While LULL_BARRIER_HOOK_LOAD is on. */
    lull_ref (*load)(lull_thread *thread, lull_slot *slot);
    /* While LULL_BARRIER_HOOK_STORE is on. */
    void (*store)(lull_thread *thread, lull_ref holder, lull_slot *slot, lull_ref value,
                  bool initialising);
    /* While either is on. The first is required with either of the above; without the second, a
     * copy is a load and a store for each slot. */
    bool (*compare_and_swap)(lull_thread *thread, lull_ref holder, lull_slot *slot,
                             lull_ref *expected, lull_ref desired);
    void (*copy)(lull_thread *thread, lull_ref holder, lull_slot *to, lull_slot *from,
                 size_t count);
    /* Likewise. Without it, a weak load is a load. */
    lull_ref (*load_weak)(lull_thread *thread, lull_slot *slot);
    /* Required with LULL_BARRIER_COLOURS: the load of reference processing, on any thread. It
     * leaves the slot with a good colour. */
    lull_ref (*follow)(const lull_heap *heap, lull_slot *slot);
} lull_access_hooks;

typedef enum lull_flush_reason {
    LULL_FLUSH_FOR_PAUSE,
    LULL_FLUSH_FOR_HANDSHAKE,
    LULL_FLUSH_FOR_DETACH,
} lull_flush_reason;

#define LULL_NEVER_RECLAIMS UINT32_MAX

struct lull_collector {
    uint32_t size; /* These two come first in every release. */
    const char *version;
    const char *model; /* The object model that it was compiled for. */
    const char *name, *summary;

    /* For `lull list`: the names in its events, separated by spaces. */
    const char *pause_kinds, *phases;

    /* Garbage is gone after this many rounds of LULL_COLLECT_CONCURRENT and lull_await_cycle.
     * `lull check` holds the collector to it. */
    uint32_t reclaims_within;

    /* The heap's `state` is this many zeroed bytes, with the options stored at their offsets. */
    size_t state_bytes;
    const lull_option *options;

    /* If it fails without filling `error`, errno is the cause. */
    bool (*start)(lull_heap *heap, lull_error *error);

    /* Between `min_bytes` and `max_bytes` for small objects, or an empty span to ask for a
     * collection. The framework zeroes it. */
    lull_span (*refill)(lull_heap *heap, size_t min_bytes, size_t max_bytes);

    /* It may do more than it is asked, and counts what it does in the heap's `stats`. */
    void (*collect)(lull_pause *pause, lull_collection collection);

    /* The rest are optional. */

    /* Whether a large object may take its blocks without a collection first. By default, yes. */
    bool (*admit_large)(lull_heap *heap, size_t bytes);

    /* Puts a zeroed large object, which nothing refers to yet, in a space. By default, it is old.
     */
    void (*adopt_large)(lull_heap *heap, lull_ref object);

    /* These two tell of references that are made without a barrier. A host has adopted that much of
     * an image's room; and reference processing is about to store `reference` in a queue's chain.
     */
    void (*adopt_room)(lull_heap *heap, void *start, size_t bytes);
    void (*before_queueing)(const lull_heap *heap, lull_ref reference);

    /* Hands over what the collector's own barrier has buffered in the thread. */
    void (*flush)(lull_thread *thread, lull_flush_reason reason);

    /* Tells the verifier which invariants hold now. */
    void (*declare_invariants)(lull_verifier *verifier);

    lull_access_hooks access;
    /* LULL_EVERY_STORE, if its store hook cannot do without. A load hook implies LULL_LOADS. */
    unsigned needs;

    /* In place of `refill`, for a collector that keeps something for each thread. It runs on that
     * thread, in a pause too, and may take back the rest of the thread's span. */
    lull_span (*refill_thread)(lull_thread *thread, size_t min_bytes, size_t max_bytes);
    /* For a collector that works in slices: whether its cycle needs more LULL_COLLECT_YOUNG. */
    bool (*is_in_cycle)(const lull_heap *heap);

    /* The heap gets twice the addresses that it has memory for, so that a large object needs enough
     * free blocks but no run of them. Side tables must then cover lull_range_bytes. */
    bool remaps_pages;

    /* The heap's options that mean nothing to it, separated by spaces. */
    const char *unused_options;
    /* HotSpot's flag that selects it, without -XX:+, and then those that may come with it. */
    const char *hotspot_flags;
    /* What policy=hotspot stands for, as an option string. */
    const char *hotspot_defaults;
    /* Whose names its log takes: "serial", "parallel", "g1", "shenandoah", or "cms", which
     * is the default. */
    const char *log_dialect;
};

/* The name that a plug-in exports. A build that links collectors in gives each another. */
#ifndef LULL_COLLECTOR_SYMBOL
#define LULL_COLLECTOR_SYMBOL lull_collector_module
#endif

/* Defines the descriptor: LULL_COLLECTOR = {LULL_THIS_VERSION, .name = ...}; */
#define LULL_COLLECTOR LULL_EXPORT const lull_collector LULL_COLLECTOR_SYMBOL
#define LULL_THIS_VERSION                                                                          \
    .size = sizeof(lull_collector), .version = LULL_VERSION, .model = LULL_MODEL_NAME

#endif
