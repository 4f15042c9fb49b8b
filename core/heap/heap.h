/* The heap: its creation and its end, allocation's slow path, and running out of memory. */
#ifndef LULL_CORE_HEAP_H
#define LULL_CORE_HEAP_H

#include "control/control.h"
#include "platform/machine/machine.h"
#include <lull/kit/detail/references.h>
#include <lull/leaks.h>

#pragma GCC visibility push(hidden)

/* A heap, with what only this folder sees. */
typedef struct whole_heap {
    lull_heap heap;
    lull_machine machine;
    struct measured_heap *measured; /* NULL unless the tool launched the process. */
    bool stopped_for_fork, cycle_lost_to_fork;

    uint64_t stressed_allocations, next_census_bytes;
    unsigned futile_collections;
    uint64_t last_full_ns;
    lull_out_of_memory_handler *on_out_of_memory;
    void *out_of_memory_context;

    void (*run_finalizers)(lull_mutator *m);
    uint32_t finalizers_reserve; /* One more than the first of its blocks, or 0. */
} whole_heap;

LULL_INLINE whole_heap *whole(const lull_heap *heap) { return (whole_heap *)heap; }

/* Stores each option's default, and then what `text` says. */
bool lull_options_apply(lull_heap *heap, const char *text, lull_error *error);

/* The threads' upcalls. */
void lull_on_pause_begun(lull_pause *pause);
void lull_on_pause_ending(lull_pause *pause);
void lull_restart_after_fork(lull_thread *thread);

lull_claim_hook lull_claim, lull_collect_and_claim;
/* Both of those, with all else that an allocation does. The memory is not zeroed. */
lull_span lull_take_memory(lull_thread *thread, size_t bytes);
lull_ref lull_out_of_memory(lull_thread *thread, const char *what, size_t bytes);

void lull_take_census_if_due(lull_thread *thread);

/* A safepoint. The acquire pairs with the swap that lists a dead loader. */
LULL_INLINE void lull_unload_dead_loaders(lull_thread *thread) {
    lull_references *refs = thread->heap->references;
    if (LULL_UNLIKELY(LULL_ACQUIRE(refs->dead_loaders))) LULL_GET(refs->unload)(thread);
}

#pragma GCC visibility pop

#endif
