/* Reading a thread's CPU time takes longer than most holds, so those are timed by the wall clock.
 * A long one may have lost its core, and counts for no more than the CPU time since a recent
 * reading.
 */
#include "platform/lock_tallies.h"

#define RECENT_NS (50 * LULL_MICROSECOND)
#define LONG_HOLD_NS (20 * LULL_MICROSECOND)

__thread const lull_lock_tallies *lull_thread_tallies;

static __thread struct {
    uint64_t wall_ns, cpu_ns;
    lull_lock_tally *newest; /* So that a short hold includes no search. */
} recent __attribute__((tls_model("initial-exec")));

uint64_t lull_clock_cost_ns(void) {
    uint64_t least = UINT64_MAX;
    for (int tries = 0; tries < 100; tries++) {
        uint64_t start = lull_now_ns();
        least = lull_min(least, lull_now_ns() - start);
    }
    return least;
}

static lull_lock_tally *tally_of(const lull_lock *lock) {
    const lull_lock_tallies *tallies = lull_thread_tallies;
    uint64_t address = (uintptr_t)lock;
    for (size_t at = lull_random(&address), left = tallies->count; left; at++, left--) {
        lull_lock_tally *tally = &tallies->all[at & (tallies->count - 1)];
        const lull_lock *owner = LULL_GET(tally->lock);
        if (owner == lock || (!owner && LULL_CAS(tally->lock, owner, lock))) return tally;
    }
    return NULL;
}

void lull_tally_approach(void) {
    uint64_t now = lull_now_ns();
    if (now - recent.wall_ns < RECENT_NS) return;
    recent.wall_ns = now;
    recent.cpu_ns = lull_thread_cpu_ns();
}

/* The lock itself orders the writers of its tally. */
void lull_tally_take(const lull_lock *lock, const char *name, bool waited) {
    lull_lock_tally *tally = recent.newest = tally_of(lock);
    if (!tally) return;
    if (!LULL_GET(tally->name)) LULL_SET(tally->name, name);
    LULL_SET(tally->acquisitions, LULL_GET(tally->acquisitions) + 1);
    LULL_SET(tally->waits, LULL_GET(tally->waits) + waited);
    tally->cpu_before_ns = recent.cpu_ns;
    tally->taken_ns = lull_now_ns();
}

void lull_tally_drop(const lull_lock *lock) {
    uint64_t now = lull_now_ns();
    lull_lock_tally *tally = recent.newest;
    if (!tally || LULL_GET(tally->lock) != lock) tally = tally_of(lock);
    recent.newest = NULL;
    if (!tally || !tally->taken_ns) return;
    uint64_t ns = lull_minus(now - tally->taken_ns, lull_thread_tallies->clock_cost_ns);
    if (ns > LONG_HOLD_NS) ns = lull_min(ns, lull_thread_cpu_ns() - tally->cpu_before_ns);
    LULL_SET(tally->held_ns, LULL_GET(tally->held_ns) + ns);
    tally->taken_ns = 0;
}
