/* Running a heap's threads one at a time, so that a seed replays a race. `lull check` does.
 *
 * A thread that has a scheduler hands it every wait, sleep and reading of the clock, and passes it
 * on to the threads of the heaps that it creates. So a collector is replayable if it waits only
 * through <lull/kit/sync.h> and takes the time only from lull_now_ns. */
#ifndef LULL_KIT_SCHEDULER_H
#define LULL_KIT_SCHEDULER_H

#include <lull/kit/base.h>
#include <pthread.h>

typedef struct lull_scheduler {
    void (*may_switch)(const char *point);
    /* The caller can get nowhere until another thread has run, or this much time has passed. */
    void (*give_way)(uint64_t ns);
    void (*wait_while)(const uint32_t *word, uint32_t value);
    uint64_t (*now_ns)(void);
    int (*spawn)(pthread_t *handle, void *(*main)(void *), void *argument);
    /* Where the next mapping should go. What a corrupt heap does next depends on its addresses. */
    void *(*place)(size_t bytes);
} lull_scheduler;

extern __thread const lull_scheduler *lull_thread_scheduler
    __attribute__((tls_model("initial-exec")));

/* Says that another thread running here would be interesting. It is no safepoint, and costs one
 * test unless there is a scheduler. Locks, signals, queues and phases' steps have these already. */
LULL_INLINE void lull_interleave(const char *point) {
    if (LULL_UNLIKELY(lull_thread_scheduler)) lull_thread_scheduler->may_switch(point);
}

#endif
