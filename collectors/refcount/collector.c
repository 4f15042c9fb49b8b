/* The descriptor: options, set-up and invariants. */
#include "refcount.h"
#include <lull/kit/verifier.h>

static const lull_option options[] = {
    {"cycle-collector", LULL_OPTION_FLAG, offsetof(refcount, cycle_collector), "on", 0, 1,
     "Trace when counting has freed too little. Without it, cycles and stuck counts leak"},
    {"epoch", LULL_OPTION_SIZE, offsetof(refcount, fixed_epoch_bytes), "auto", LULL_KIB,
     1024 * LULL_MIB, "Allocation between pauses. Auto: from the pause target and the cache"},
    LULL_MARKER_OPTIONS(refcount),
    {0},
};

static bool publish_counters(refcount *gc, lull_heap *heap) {
    return lull_counter_publish(heap, "increments", &gc->totals.increments) &&
           lull_counter_publish(heap, "decrements", &gc->totals.decrements) &&
           lull_counter_publish(heap, "bytes_freed_by_counting", &gc->totals.freed_by_counting) &&
           lull_counter_publish(heap, "bytes_freed_by_tracing", &gc->totals.freed_by_tracing);
}

static bool start(lull_heap *heap, lull_error *error) {
    refcount *gc = heap->state;
    gc->heap = heap;
    uint8_t *counts = lull_side_table_new(heap, heap->blocks.capacity / LULL_CELL_ALIGNMENT,
                                          heap->blocks.capacity);
    if (!counts || !lull_bitmap_init(&gc->logged, heap) || !lull_queue_init(&gc->changes, heap) ||
        !lull_work_init(&gc->increments, heap) || !lull_work_init(&gc->decrements, heap) ||
        !lull_malloc_space_init(&gc->space, heap, error) || !publish_counters(gc, heap) ||
        !lull_marker_init(&gc->marker, heap) || !lull_packs_init(heap))
        return false;
    gc->changes.bounds_itself = true; /* A slot comes once in an epoch. */
    lull_packs_on_adopt(heap, lull_refcount_log_large);
    gc->counts =
        (uint8_t *)((uintptr_t)counts - (uintptr_t)heap->blocks.base / LULL_CELL_ALIGNMENT);
    lull_set_barriers(heap, LULL_BARRIER_HOOK_STORE, 0);
    lull_refcount_begin_epoch(gc);
    return true;
}

static void declare_invariants(lull_verifier *verifier) {
    const refcount *gc = verifier->heap->state;
    LULL_EACH_THREAD (thread, verifier->heap) {
        const refcount_thread *own = thread->own_data;
        if (own) lull_malloc_declare_cache(&gc->space, &own->cache, verifier);
    }
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "refcount",
    .summary = "Deferred, coalescing reference counting on jemalloc, with a cycle collector",
    .pause_kinds = "count trace",
    .phases = "roots increment free decrement mark recount",
    .needs = LULL_EVERY_STORE,
    .reclaims_within = 1,
    .log_dialect = "serial",
    .state_bytes = sizeof(refcount),
    .options = options,
    .start = start,
    .refill_thread = lull_refcount_allocate,
    .admit_large = lull_refcount_admit_large,
    .adopt_large = lull_refcount_adopt_large,
    .collect = lull_refcount_collect,
    .flush = lull_refcount_flush,
    .declare_invariants = declare_invariants,
    .access = {.store = lull_refcount_store,
               .compare_and_swap = lull_refcount_compare_and_swap,
               .copy = lull_refcount_copy},
    .unused_options = "stress-cycles stress-failures",
};
