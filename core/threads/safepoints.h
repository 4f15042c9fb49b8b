/* The state of the safepoint protocol, which only this folder sees. */
#ifndef LULL_CORE_SAFEPOINTS_H
#define LULL_CORE_SAFEPOINTS_H

#include "threads/threads.h"

#pragma GCC visibility push(hidden)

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

typedef struct lull_safepoints {
    lull_lock lock; /* The world lock: held for a pause, a handshake, or a change to the list. */
    lull_lock list_lock; /* To change the list of all threads, or to read it without `lock`. */
    unsigned users;      /* The host's mutators, also those that are still detaching. */
    unsigned linked;     /* Ever. */
    uint64_t hash_seeds;

    lull_link parked, unvisited;
    lull_roots_visitor *visitor;
    void *visitor_context;
    uint64_t visits;
    size_t visited_roots; /* Of the first unvisited thread. */

    lull_thread_action *owed_visit;
    void *owed_context;

    unsigned zeroing; /* Threads with a large object's blocks, which cannot move meanwhile. */
    bool zeroing_closed;

    uint64_t awaited_since_ns;
    uint32_t last_to_arrive;
    uint64_t sole_mutator_stopped_ns;
    uint64_t pause_clock;

    lull_thread_action *handshake;
    void *handshake_context;
    LULL_CACHE_ALIGNED uint32_t awaited;
    lull_signal arrived;
    LULL_CACHE_ALIGNED lull_signal released;
} lull_safepoints;

LULL_INLINE lull_safepoints *safepoints_of(const lull_heap *heap) { return heap->parts.safepoints; }

LULL_INLINE void lull_pass_on_poll(lull_thread *thread) {
    const lull_host *host = &thread->heap->host;
    if (host->request_poll && lull_is_mutator(thread))
        host->request_poll(&thread->mutator, host->context);
}

LULL_INLINE void lull_ring_clear(lull_link *ring) { *ring = (lull_link){ring, ring}; }

LULL_INLINE void lull_link_insert(lull_link *ring, lull_link *link) {
    *link = (lull_link){ring, ring->previous};
    ring->previous = ring->previous->next = link;
}

LULL_INLINE void lull_link_remove(lull_link *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
}

/* Returns false if the thread is in a stall already, or is no mutator. */
LULL_INLINE bool lull_mark_stalled(lull_thread *thread) {
    if (thread->stalled || !lull_is_mutator(thread)) return false;
    LULL_SET(thread->stalled, true);
    return true;
}

void lull_run_handshake(lull_thread *thread);
void lull_answer_handshake(lull_thread *thread);
void lull_await_reports(const lull_thread *waiter, uint32_t count);
void lull_thread_flush(lull_thread *thread, lull_flush_reason reason);
void lull_thread_retire(lull_thread *thread, lull_flush_reason reason);
void lull_resume_in_child(lull_thread *thread);

/* With the world lock held. */
bool lull_park_if_idle(lull_thread *thread);
void lull_unpark(lull_thread *thread, bool stays_stopped);
void lull_world_stop(lull_thread *leader);
void lull_world_release(lull_thread *leader);

/* See pause_costs.c. All but the first two are only for a heap that is profiled. */
bool lull_pause_costs_init(lull_heap *heap);
void lull_costs_begin_pause(lull_pause *pause);
void lull_costs_run_part(lull_heap *heap, lull_task *task, void *context, unsigned worker);
void lull_costs_note_lone_worker(const lull_heap *heap, bool begins);
void lull_costs_end_task(lull_heap *heap);
void lull_costs_end_phase(const lull_pause *pause, unsigned index);
void lull_costs_end_pause(const lull_pause *pause);

/* For a mutator at a safepoint: keeps its core and works for the pause, if that is better than to
 * sleep. Returns whether `is_over` came to say yes meanwhile. */
bool lull_stand_by(lull_thread *thread, bool (*is_over)(lull_thread *thread));

/* For the stalls that a pause cuts. The first takes its start, or 0 for now, and returns it. */
bool lull_stalls_init(lull_heap *heap);
uint64_t lull_list_pause(lull_heap *heap, uint64_t start_ns);
void lull_list_pause_end(lull_heap *heap, uint64_t end_ns);

#pragma GCC visibility pop

#endif
