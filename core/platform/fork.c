/* After fork, the child has a heap's memory but none of its threads. Each process therefore has a
 * generation: a heap from an earlier one refuses to collect, unless its host has taken it along
 * (see heap/fork.c), and a lock from one counts as free. */
#include "platform/platform.h"
#include <pthread.h>

uint32_t lull_generation;

/* hwloc has a lock of its own, which a child would find taken for ever. */
static pthread_mutex_t in_hwloc = PTHREAD_MUTEX_INITIALIZER;

void lull_forks_hold(void) { pthread_mutex_lock(&in_hwloc); }
void lull_forks_release(void) { pthread_mutex_unlock(&in_hwloc); }

static void enter_child(void) {
    lull_generation += LULL_LOCK_STATES;
    lull_forks_release();
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(lull_forks_hold, lull_forks_release, enter_child);
}

bool lull_fail_forked(lull_error *error) {
    return lull_fail(
        error, LULL_INVALID,
        "this heap was created before a fork, and its threads are not in this process: "
        "the child may read it, but needs a heap of its own to allocate or collect");
}
