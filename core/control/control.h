/* Control: when to collect, cycles and their pacing, and the size of the heap. */
#ifndef LULL_CORE_CONTROL_H
#define LULL_CORE_CONTROL_H

#include "spaces/spaces.h"
#include <lull/kit/cycle.h>
#include <lull/kit/detail/measuring.h>
#include <lull/kit/nursery.h>

#pragma GCC visibility push(hidden)

/* Memory for an object, or for a TLAB that starts with it. Empty if there is none. */
typedef lull_span lull_claim_hook(lull_thread *thread, size_t bytes);

/* How a heap's collections begin: in pauses, or by handshakes. */
typedef struct lull_driver {
    bool begins_in_pauses;
    uint64_t longest_target_ns; /* For the pacer. A longer slice would outlast its reason. */

    /* A collection that somebody asks for. */
    void (*collect)(lull_thread *thread, lull_collection collection, const char *cause);
    /* On a mutator whose barrier has found a log over its budget. */
    void (*relieve_logs)(lull_thread *thread);

    /* The rest are optional. Before a mutator is paced for `bytes`. */
    void (*note_allocation)(lull_cycle *cycle, size_t bytes);
    /* On a mutator that has found no memory, before any pause. */
    lull_span (*await_memory)(lull_thread *thread, size_t bytes, lull_claim_hook *claim);
    /* On the leader: as a cycle ends, and afterwards if the heap could be smaller. */
    void (*end_cycle)(lull_heap *heap);
    void (*shrink)(lull_thread *leader);
} lull_driver;

extern const lull_driver lull_pause_driver;

/* What has ever come into the cycle's generation, which may be NULL for the whole heap. By default,
 * all that has been allocated, but for what died in a nursery: it falls at each such collection. */
uint64_t lull_cycle_growth(const lull_heap *heap, const lull_cycle *cycle);

/* Before the collector's start. False sets errno. */
bool lull_control_init(lull_heap *heap);

/* Whether the options agree with each other, after the collector's start. */
bool lull_cycle_check_options(const lull_cycle *cycle, lull_error *error);

/* The collector's `collect`, with all that goes before and after it. */
void lull_collect_in(lull_pause *pause, lull_collection collection);

/* Has the cycle's leader touch the pages that the next `bytes` of old blocks will take. One thread
 * at a time. */
void lull_touch_ahead(lull_heap *heap, size_t bytes);

/* Each is for all of the heap's cycles. */
void lull_cycles_pace(lull_thread *thread);
void lull_cycles_await_end(lull_thread *thread);
bool lull_cycles_forget(lull_heap *heap); /* In a fork's child. Returns whether any ran. */

/* Of the first cycle. */
bool lull_cycle_was_aborted(const lull_heap *heap);
uint64_t lull_cycles_started(const lull_heap *heap);

/* heap=auto: sets the heap's limits from the machine. */
void lull_self_sizing_choose_limits(lull_heap *heap);

/* Returns false if the heap is at its maximum. */
bool lull_heap_grow(lull_heap *heap, size_t bytes);

/* A short step in giving back what the heap shrank by. Returns false if there was none. */
bool lull_heap_release_some(lull_thread *thread);

/* The host has roots of its own, which only a marking can let go of. */
void lull_overdue_note_host_roots(lull_heap *heap, bool has_roots);

#pragma GCC visibility pop

#endif
