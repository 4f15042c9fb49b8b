/* Threads as the collector sees them: pauses, handshakes and stalls.
 *
 * Collector threads that run beside the mutators are registered in the same way and poll in the
 * same way. So while any registered thread is running, no pause is, and whatever only pauses change
 * needs no other protection. */
#ifndef LULL_KIT_THREADS_H
#define LULL_KIT_THREADS_H

#include <lull/kit/packets.h>
#include <lull/profile.h>

#define LULL_THREAD_LOGS 6

/* A place in a ring. */
typedef struct lull_link {
    struct lull_link *next, *previous;
} lull_link;

struct lull_thread {
    lull_mutator mutator;
    lull_heap *heap;
    lull_packet *logs[LULL_THREAD_LOGS]; /* The barriers'. */
    lull_packet *own_log;                /* These two are the collector's, and start as NULL. */
    void *own_data;
    struct lull_hole_cache *holes; /* The free lists'. */
    struct lull_nursery *nursery;
    struct lull_own_eden {
        uint64_t round; /* The young generation's, as of the rest. */
        lull_span rest; /* Of a block that the thread has to itself. */
        size_t taken_bytes;
    } eden;
    unsigned barrier_depth; /* In how many slow paths it is. */
    bool may_not_collect;   /* It is allocating where it has no safepoint. */
    size_t unpaced_bytes, unnoted_bytes;
    int64_t credit_ns; /* Time that the pacer may yet take from it, as of these two clocks. */
    uint64_t credited_at_ns, paused_ns;
    int64_t unreported_bytes; /* Of allocation. */
    lull_root *root_base;     /* NULL for a collector thread. */
    lull_thread *next, *previous;
    lull_link link; /* Among the active threads, or the parked ones. */
    unsigned idle_pauses;
    uint64_t visited_in;
    uint64_t hash_state;
    uint32_t id;     /* The kernel's. */
    unsigned number; /* Counts up from 0 in each heap. */
    bool stalled, handling_shortage, is_shrinking_tables, runs_finalizers;
    bool at_overhead_limit; /* That is why its last collection gave it no room. */
    bool owes_visit;        /* See lull_visit_on_waking. */
    bool waits_briefly;     /* At a safepoint, but it wants its core back soon. */
    bool is_own;            /* A mutator that lull attached. */
    lull_error error;
    lull_cost cost_at_stall;

    struct lull_seating *seating; /* Its CPU, if the heap deals them. */
    uint8_t node, span_node;      /* Where it last allocated, and where that memory was. */
    uint8_t samples_left;         /* Stores whose node is yet to be noted. */
    size_t unsampled_bytes;
    bool claimed; /* By a worker, in an evacuation on several nodes. */
};

LULL_INLINE lull_thread *lull_thread_of(lull_mutator *m) { return (lull_thread *)m; }
LULL_INLINE bool lull_is_mutator(const lull_thread *thread) { return thread->root_base; }

/* Leaves the thread without a TLAB, and returns what it had not used. */
LULL_INLINE lull_span lull_take_back_span(lull_thread *thread) {
    lull_span rest = {thread->mutator.cursor, thread->mutator.limit};
    thread->mutator.cursor = thread->mutator.limit = NULL;
    thread->unreported_bytes -= (int64_t)lull_span_bytes(rest);
    return rest;
}

/* In a pause or a handshake. */
#define LULL_EACH_THREAD(thread, heap)                                                             \
    for (lull_thread * (thread) = (heap)->world.first; (thread); (thread) = (thread)->next)

LULL_INLINE lull_thread *lull_thread_at(lull_link *link) {
    return (lull_thread *)(void *)((char *)link - offsetof(lull_thread, link));
}

/* The same without the parked ones: those that have been blocked for several pauses, have nothing
 * in their logs, and have no root above their watermarks. */
#define LULL_EACH_ACTIVE_THREAD(thread, heap)                                                      \
    for (lull_thread * (thread) = lull_thread_at((heap)->world.active.next);                       \
         &(thread)->link != &(heap)->world.active; (thread) = lull_thread_at((thread)->link.next))

typedef void lull_roots_visitor(void *context, lull_thread *thread, lull_root *first,
                                lull_root *end);
typedef void lull_thread_action(lull_thread *thread, void *context);

/* It changes only in a pause or a handshake, or as a thread attaches or detaches. */
typedef struct lull_world {
    lull_thread *first;
    lull_link active;
    unsigned mutators, active_mutators;
    uint16_t barriers, watched_kinds; /* What each mutator has, and a new one gets. */
    lull_colours colours;             /* Likewise. */
    bool parks;                       /* The collector lets idle threads be parked. */
    bool has_several_cycles;
    bool moves_in_handshake; /* Objects are being moved, though there is no pause. */
} lull_world;

/* Starts a registered thread, while the heap is being created. `main` begins inside a blocking
 * region, and must return, inside one again, once the heap is `closing`. It waits for work on the
 * heap's `attention`. */
bool lull_thread_start(lull_heap *heap, const char *name, lull_thread_action *main, void *context);

struct lull_pause {
    lull_heap *heap;
    lull_thread *leader;
    lull_event event; /* The collector sets `kind`, and may sharpen `cause`. */
    lull_event ages;  /* Recorded too, if it has a kind. */
    uint64_t phase_start_ns;
    size_t claimed_bytes; /* For a large object that has yet to be made. */
    bool is_last_resort;  /* An allocation has failed in spite of a collection in this pause. */
    bool did_its_utmost;  /* LULL_COLLECT_FULL would free no more. */
    bool keeps_costs;
    lull_cost cost_at_start;
};

/* Returns with every other thread stopped, its allocation span retired and its logs flushed. Other
 * pauses may come first. */
void lull_pause_begin(lull_pause *pause, lull_thread *leader, const char *cause);
void lull_pause_end(lull_pause *pause);

/* Books the time since the last call to the phase `name`, and returns it. */
uint64_t lull_pause_phase(lull_pause *pause, const char *name);

/* Does some tens of microseconds of work, without a safepoint. Returns how much, in any unit, or 0
 * if it found none. `alone` promises that no other step is running. No other step of the phase has
 * the same `worker` meanwhile, so it may index state that needs no lock. */
#define LULL_MAX_WORKERS 256
typedef size_t lull_step(void *context, unsigned worker, bool alone);

/* Takes steps, and books them to the phase `name`. Returns whether they ended before the deadline.
 */
bool lull_pause_run_steps(lull_pause *pause, const char *name, lull_step *step, void *context,
                          uint64_t deadline_ns);

/* The same for steps that may be taken in company: once there has been enough work to pay for it,
 * the heap's workers join in. */
bool lull_pause_share_steps_until(lull_pause *pause, const char *name, lull_step *step,
                                  void *context, uint64_t deadline_ns);

/* The same to the end, on all of the heap's workers. */
void lull_pause_share_steps(lull_pause *pause, const char *name, lull_step *step, void *context);

/* In a pause, or while the heap is being created. */
void lull_set_barriers(lull_heap *heap, unsigned barriers, unsigned watched_kinds);

/* Likewise: the good colours, of <lull/colours.h>. Every other is stale. */
void lull_set_colours(lull_heap *heap, unsigned old, unsigned young);

/* Flushes each mutator's logs and runs `action`, if there is one, for it. One mutator at a time
 * does so at its next poll, and none is stopped; for one at a safepoint, the caller does. Every
 * mutator then sees what the caller wrote before, and the caller what each wrote before its turn.
 * Pauses may come first. */
void lull_handshake(lull_thread *caller, lull_thread_action *action, void *context);

/* Visits the active threads' stacks, in a pause. The parked ones are visited by
 * lull_cycle_visit_parked or the marker, or else when they wake. The visitor may lower a watermark.
 */
void lull_visit_roots(lull_heap *heap, lull_roots_visitor *visitor, void *context);

/* The same for a visitor that several workers may run at once, for different threads. */
void lull_share_roots(lull_heap *heap, unsigned workers, lull_roots_visitor *visitor,
                      void *context);

/* Runs `action` for each mutator, on as many of `workers` as the stacks' depths pay for. In a
 * pause.
 */
typedef enum lull_thread_scope { LULL_ACTIVE_THREADS, LULL_ALL_THREADS } lull_thread_scope;
void lull_share_threads(lull_heap *heap, unsigned workers, lull_thread_scope scope,
                        lull_thread_action *action, void *context);

/* In a pause: each mutator is to run `visit` as it wakes, before it touches a root. That is a
 * stall. For those that sleep on, lull_cycle_visit_sleepers does it, or else the next pause. Not
 * for a heap that `parks`. */
void lull_visit_on_waking(lull_heap *heap, lull_thread_action *visit, void *context);

/* Has the mutator run a young collection at its next poll, unless one comes first. */
void lull_request_collection(lull_thread *thread);

/* Brackets time that a mutator gives to the collector. Pauses and other stalls within it are not
 * counted again. */
typedef struct lull_stall {
    uint64_t start;
    bool counts;
} lull_stall;

lull_stall lull_stall_begin(lull_thread *thread);
void lull_stall_end(lull_thread *thread, lull_stall stall, const char *kind);

#endif
