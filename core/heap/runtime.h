/* The part of a heap that collectors do not see, and the calls between core's own files. */
#ifndef LULL_CORE_RUNTIME_H
#define LULL_CORE_RUNTIME_H

#include "memory/machine.h"
#include <lull/kit/heap.h>
#include <lull/kit/measuring.h>
#include <lull/kit/policy.h>
#include <lull/kit/references.h>
#include <lull/kit/work.h>
#include <lull/leaks.h>

#pragma GCC visibility push(hidden)

#define HUGE_PAGE (2 * LULL_MIB)

typedef struct self_sizing {
    lull_lock lock;
    lull_balance balance;
    size_t headroom;
    uint64_t grown_at_start, grown_before; /* Of the last two markings. */
    uint64_t balanced_ns, full_collections;
} self_sizing;

/* As of the last marking's start. */
typedef struct overdue {
    uint64_t start_ns, allocated_at_start, releases, doublings;
    size_t live_bytes;
    bool follows_activity, host_has_roots;
} overdue;

typedef struct runtime {
    lull_heap heap;
    uint32_t generation;
    bool stopped_for_fork, cycle_lost_to_fork;
    lull_machine machine;
    struct lull_numa *numa; /* Also on one node, if anything is bound or simulated. */
    unsigned *arenas;       /* jemalloc's, one for each NUMA node. */
    unsigned arena_count;
    struct clean_up *clean_ups;
    struct given_option *given;
    lull_error warning;

    lull_type *types;
    struct type_details **type_details;
    uint32_t type_count, free_type;
    lull_lock types_lock;

    lull_pile free_packets;
    lull_packet *packets;
    size_t packets_carved;

    struct spawned *spawned, *last_helper;
    void (*run_finalizers)(lull_mutator *m);
    struct gang *gang;
    struct event_ring *events;
    struct pause_list *pauses;
    struct measured_heap *measured; /* NULL unless the tool launched the process. */
    struct published_counter {
        const char *name;
        const uint64_t *value;
    } counters[LULL_MAX_COUNTERS];
    size_t counter_count;

    lull_verifier *verifier;
    lull_corruption_handler *on_corruption;
    void *corruption_context;

    unsigned zeroing; /* Threads with a large object's blocks, which cannot move meanwhile. */
    bool zeroing_closed;
    uint64_t stressed_allocations, next_census_bytes;
    unsigned futile_collections;
    uint64_t last_full_ns;

    lull_out_of_memory_handler *on_out_of_memory;
    void *out_of_memory_context;
    struct lull_free_lists *salvage;
    bool salvaging;

    bool sizes_itself; /* heap=auto. */
    self_sizing self_sizing;
    overdue overdue;
    uint32_t types_in_use;
    uint32_t finalizers_reserve; /* One more than the first of its blocks, or 0. */
    uint64_t markings_at_resize;
    uint32_t unreleased_blocks; /* The free ones below this have yet to be given back. */
} runtime;

LULL_INLINE runtime *runtime_of(const lull_heap *heap) { return (runtime *)heap; }

/* Each returns false with errno set. */
bool lull_arenas_create(runtime *rt);
bool lull_blocks_init(lull_heap *heap);
bool lull_types_init(runtime *rt);
bool lull_packets_init(runtime *rt);
bool lull_events_init(runtime *rt);
bool lull_stalls_init(runtime *rt);
bool lull_gang_init(runtime *rt);
bool lull_verifier_init(runtime *rt);
bool lull_references_init(lull_heap *heap);
bool lull_salvage_init(runtime *rt);

/* With the pool's lock, or before any thread has started. */
void lull_blocks_extend(lull_blocks *blocks, uint32_t extent);

uint64_t lull_thread_cpu_ns(void);
void lull_gang_dismiss(runtime *rt);
void lull_join_spawned(runtime *rt);
void lull_clean_up(runtime *rt);
void *lull_map(size_t bytes);

/* Stores each option's default, and then what `text` says. */
bool lull_options_apply(lull_heap *heap, const char *text, lull_error *error);

/* The first returns false if the heap is at its maximum. */
bool lull_heap_grow(lull_heap *heap, size_t bytes);
void lull_heap_grow_for_cycle(lull_heap *heap);

/* A short step in giving back what the heap shrank by. Returns false if there was none. */
/* In a pause: returns whether the next `bytes` of low blocks need the second call, from any thread.
 */
bool lull_blocks_plan_population(lull_blocks *blocks, size_t bytes);
void lull_blocks_populate(lull_blocks *blocks);
bool lull_heap_release_some(lull_thread *thread);

/* The bits of a thread's poll word. */
enum {
    POLL_STOP = 1,
    POLL_HANDSHAKE = 2,
    POLL_COLLECT = 4,
    POLL_AT_SAFEPOINT = 8,
    POLL_IDLE = 16, /* It has not run since the last pause. */
    POLL_PARKED = 32,
    POLL_FORKED = 64, /* The heap's threads have yet to be started in this process. */
};

LULL_INLINE void lull_pass_on_poll(lull_thread *thread) {
    const lull_host *host = &thread->heap->host;
    if (host->request_poll && lull_is_mutator(thread))
        host->request_poll(&thread->mutator, host->context);
}

LULL_INLINE void lull_link_insert(lull_link *ring, lull_link *link) {
    *link = (lull_link){ring, ring->previous};
    ring->previous = ring->previous->next = link;
}

LULL_INLINE void lull_link_remove(lull_link *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
}

/* See fork.c. */
extern uint32_t lull_generation;
enum { LULL_LOCK_STATES = 4 };
LULL_INLINE bool lull_is_inherited(const lull_heap *heap) {
    return LULL_UNLIKELY(runtime_of(heap)->generation != lull_generation);
}
/* One thread at a time, and no fork in between. */
void lull_forks_hold(void);
void lull_forks_release(void);
bool lull_fail_forked(lull_error *error);
void lull_resume_in_child(lull_thread *thread);
void lull_restart_after_fork(lull_thread *thread);
bool lull_spawn_again(runtime *rt);
_Noreturn void lull_die_corrupt(const lull_heap *heap, const lull_error *error);

void lull_parking_init(lull_world *world);
void lull_shake(lull_thread *thread);
void lull_await_reports(lull_heap *heap, uint32_t count);

/* The world lock, for a running thread, which is at a safepoint while it waits. */
void lull_world_lock(lull_thread *thread);

/* With the world lock held. */
bool lull_park_if_idle(lull_thread *thread);
void lull_unpark(lull_thread *thread, bool stays_stopped);
void lull_handshake_locked(lull_thread *caller, lull_thread_action *action, void *context,
                           bool one_at_a_time);
void lull_world_stop(lull_thread *leader);
void lull_world_release(lull_thread *leader);
void lull_pause_begin_locked(lull_pause *pause, lull_thread *leader, const char *cause);
void lull_report_allocation(lull_thread *thread);
void lull_thread_flush(lull_thread *thread, lull_flush_reason reason);
void lull_thread_retire(lull_thread *thread, lull_flush_reason reason);

/* Starts a thread that takes no signal meant for the host. */
bool lull_spawn(lull_heap *heap, const char *name, void *(*main)(void *), void *argument);
bool lull_spawn_on(lull_heap *heap, unsigned node, const char *name, void *(*main)(void *),
                   void *argument);

/* A mutator that lull_heap_destroy does not take for the host's. */
lull_mutator *lull_attach_own(lull_heap *heap);

/* A safepoint. The acquire pairs with the swap that lists a dead loader. */
LULL_INLINE void lull_unload_dead_loaders(lull_thread *thread) {
    lull_references *refs = thread->heap->references;
    if (LULL_UNLIKELY(LULL_ACQUIRE(refs->dead_loaders))) LULL_GET(refs->unload)(thread);
}

uint64_t lull_finalizers_waiting(const lull_heap *heap);

/* Returns true if other threads have now run all that were waiting. A safepoint. */
bool lull_await_finalizers(lull_thread *thread);
bool lull_release_reserve(lull_heap *heap); /* Returns false if there was none. */

/* Waits for the finalizer in hand, which may need the collector's threads. */
void lull_stop_finalizer_thread(lull_heap *heap);

/* See salvage.c. The first takes a pinned block whose live objects are marked, and clears them. */
void lull_salvage_block(lull_heap *heap, uint32_t block);
void lull_salvage_if_worthwhile(lull_heap *heap);
void lull_salvage_drop(lull_heap *heap);
size_t lull_salvaged_bytes(const lull_heap *heap);
lull_span lull_salvage_refill(lull_heap *heap, size_t min_bytes, size_t max_bytes);

/* Memory for an object, or for a span that starts with it. Empty if there is none. */
lull_span lull_claim(lull_thread *thread, size_t bytes);
lull_span lull_collect_and_claim(lull_thread *thread, size_t bytes);
/* Both of those, with all else that an allocation does. The memory is not zeroed. */
lull_span lull_take_memory(lull_thread *thread, size_t bytes);
lull_ref lull_out_of_memory(lull_thread *thread, const char *what, size_t bytes);

void lull_take_census_if_due(lull_thread *thread);
void lull_collect_requested(lull_thread *thread);
void lull_collect_in(lull_pause *pause, lull_collection collection);
uint64_t lull_markings_ended(const lull_heap *heap);
void lull_cycle_await_end(lull_thread *thread);
void lull_cycle_pace(lull_thread *thread);

/* For the stalls that a pause cuts. The first takes its start, or 0 for now, and returns it. */
uint64_t lull_list_pause(lull_heap *heap, uint64_t start_ns);
void lull_list_pause_end(lull_heap *heap, uint64_t end_ns);

/* Reads a clock that stands still during pauses, and the real one into `now`. */
uint64_t lull_unpaused_now(const lull_world *world, uint64_t *now);

/* Works or waits for about that long, and returns which it did. */
const char *lull_cycle_help(lull_thread *thread, uint64_t slice_ns);

/* For a cycle that never stops the world. Any running thread. */
void lull_flight_start(struct lull_cycle *cycle);
void lull_flight_start_if_due(struct lull_cycle *cycle);
lull_span lull_flight_await_memory(lull_thread *thread, size_t bytes);

void lull_begin_printing(runtime *rt);
void lull_print_event(lull_thread *thread, const lull_event *event);
void lull_report_event(lull_heap *heap, const lull_event *event);
void lull_record_map(const lull_pause *pause);
void lull_verify_or_die(lull_pause *pause);

#pragma GCC visibility pop

#endif
