/* How often each lock is taken, and for how much CPU time it is held. */
#ifndef LULL_CORE_LOCK_TALLIES_H
#define LULL_CORE_LOCK_TALLIES_H

#include "platform/platform.h"
#include <lull/kit/sync.h>

#pragma GCC visibility push(hidden)

typedef struct lull_lock_tally {
    LULL_CACHE_ALIGNED const lull_lock *lock;
    const char *name;
    uint64_t acquisitions, waits, held_ns;
    uint64_t taken_ns, cpu_before_ns; /* Of the hold under way. */
} lull_lock_tally;

/* A hash table by address, with room for every lock that a heap can have. */
typedef struct lull_lock_tallies {
    lull_lock_tally *all;
    size_t count; /* A power of two. */
    uint64_t clock_cost_ns;
} lull_lock_tallies;

/* Where the calling thread's locks are tallied, or NULL. */
extern __thread const lull_lock_tallies *lull_thread_tallies
    __attribute__((tls_model("initial-exec")));

/* The least time between two readings of the clock. */
uint64_t lull_clock_cost_ns(void);

/* Before a lock is taken, once it is, and before it is dropped. */
void lull_tally_approach(void);
void lull_tally_take(const lull_lock *lock, const char *name, bool waited);
void lull_tally_drop(const lull_lock *lock);

#pragma GCC visibility pop

#endif
