/* What a cycle, its phases, its pacing and its drivers share. */
#ifndef LULL_CORE_CYCLE_H
#define LULL_CORE_CYCLE_H

#include "control/control.h"

#define EXCLUSIVE (UINT32_C(1) << 31)
#define MILLION 1000000
#define NOT_PACING UINT32_MAX
#define NAP_NS (50 * LULL_MICROSECOND)

typedef struct lull_cycle_state {
    lull_cycle_hooks hooks;
    struct lull_defragmenter *defragmenter; /* Or NULL. */
    lull_cycle *young;                      /* Likewise. */

    /* Where cycles start outside pauses, this is over the start and what the trigger knows. */
    LULL_CACHE_ALIGNED lull_lock start_lock;
    bool is_held, is_requested;
    lull_cycle_history history;
    lull_occupancy at_start;
    uint64_t start_ns, last_growth_ns;
    uint64_t allocated_at_sample, claimed_at_sample, allocated_at_touch;
    uint64_t claimed_bytes; /* By mutators, with what was taken back from them unused. */

    LULL_CACHE_ALIGNED uint64_t started;
    uint64_t ended; /* Both count cycles, aborted ones too. */
    bool aborted;
    size_t headroom_at_start; /* For mutators to read. */

    /* The leader's own. See slices.c and cycle_threads.c. */
    LULL_CACHE_ALIGNED uint64_t slice_start_ns;
    uint64_t next_count_ns;
    lull_shift shift;
    unsigned steps_since_call;

    /* What every allocating thread reads. */
    LULL_CACHE_ALIGNED lull_concurrent_phase phase;
    bool phase_open, crowded;
    bool is_sliced; /* There is no core to spare. */
    bool has_given_threads, is_dismissed;
    unsigned spare_cores;
    uint32_t progress_before, progress; /* In millionths. */

    /* What every step writes. */
    LULL_CACHE_ALIGNED uint32_t steppers;    /* How many are in a step, or that nobody may enter. */
    uint64_t workers[LULL_MAX_WORKERS / 64]; /* A bit for each number that a step has. */
    size_t done;

    LULL_CACHE_ALIGNED uint32_t nappers;
    unsigned busy_helpers, fruitless_calls;
    lull_signal relief; /* Raised when a napping mutator has no more reason to. */
    lull_signal need;   /* Raised for a resting leader, by a mutator that can find no step. */
    lull_signal call;   /* Raised for a helper. */
} lull_cycle_state;

/* The tests call this too. The hook's, less a reserve for the large objects that have lately been
 * allocated. Any thread. */
lull_occupancy lull_cycle_occupancy(const lull_cycle *cycle);

#pragma GCC visibility push(hidden)

/* What the first cycle has beside the others: it serves requests, and sizes the heap. */
LULL_INLINE bool is_first(const lull_cycle *cycle) { return cycle == cycle->heap->cycle; }

/* Waits at a safepoint until the cycle that is running, if any, has ended. */
void lull_cycle_await_end(const lull_cycle *cycle, lull_thread *thread);

void lull_cycle_learn_growth(lull_cycle *cycle, size_t old_bytes);

/* Takes a step of the open phase, beside whoever else does. Returns whether there was work. */
bool lull_step_in_company(lull_cycle *cycle);

/* The same for a mutator, which also tells the leader to expect company. */
bool lull_cycle_join_in(lull_cycle *cycle);

/* As lull_cycle_phase, but progress goes on from where the last phase left it. */
bool lull_cycle_continue(lull_cycle *cycle, lull_concurrent_phase phase);

/* After lull_references_begin_clearing. */
bool lull_cycle_process_references(lull_cycle *cycle, lull_concurrent_phase mark);

/* Works or waits for about that long, and returns which it did. */
const char *lull_cycle_help(lull_cycle *cycle, lull_thread *thread, uint64_t slice_ns);

/* Has the next cycle that begins defragment. Returns false if that would not help, or has freed
 * nothing since the last call with `freed_before`, which starts as 0. */
bool lull_defragmenter_request(struct lull_defragmenter *self, uint64_t *freed_before);

bool lull_cycle_start_threads(lull_cycle *cycle);

/* On the leader, after a step that found work: wakes a helper, if that seems worth it. */
void lull_cycle_call_helper(lull_cycle *cycle);

/* On the leader, between two steps: rests if it has had its slice of a core that a mutator wants.
 */
void lull_cycle_share_core(lull_cycle *cycle);

/* What a mutator gives to a cycle that has no core of its own, whatever the pacer says. */
lull_pace lull_cycle_least_pace(const lull_cycle *cycle);

/* A named step of a protocol, at which a test can hold the leader. It may reach a safepoint. */
LULL_INLINE void lull_yield_point(const lull_cycle *cycle, const char *point) {
    const lull_upcalls *up = &cycle->heap->up;
    lull_interleave(point);
    if (LULL_UNLIKELY(up->yield)) up->yield(cycle->leader, point, up->yield_context);
}

#pragma GCC visibility pop

#endif
