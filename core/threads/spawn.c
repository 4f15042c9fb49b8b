/* The heap's own threads. */
#include "numa/numa.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>

typedef struct spawned {
    struct spawned *next;
    pthread_t handle;
    const lull_numa *numa;
    unsigned node;
    void *(*main)(void *);
    void *argument;
} spawned;

static void *begin(void *argument) {
    const spawned *thread = argument;
    if (thread->numa) lull_numa_pretend(thread->numa, thread->node);
    return thread->main(thread->argument);
}

bool lull_spawn(lull_heap *heap, const char *name, void *(*main)(void *), void *argument) {
    return lull_spawn_on(heap, ANY_NODE, name, main, argument);
}

bool lull_spawn_on(lull_heap *heap, unsigned node, const char *name, void *(*main)(void *),
                   void *argument) {
    runtime *rt = runtime_of(heap);
    spawned *thread = lull_metadata_new(heap, sizeof *thread);
    if (!thread) return false;
    *thread = (spawned){.numa = rt->numa, node, main, argument};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = lull_thread_scheduler
                      ? lull_thread_scheduler->spawn(&thread->handle, begin, thread)
                      : pthread_create(&thread->handle, NULL, begin, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    if (failure) return false;
    pthread_setname_np(thread->handle, name);
    thread->next = LULL_GET(rt->spawned);
    while (!LULL_CAS(rt->spawned, thread->next, thread)) {
    }
    return !rt->numa || lull_numa_bind_own_thread(rt->numa, thread->handle, node);
}

void lull_join_spawned(runtime *rt) {
    /* The signals order this store for the threads that wait on them. */
    LULL_SET(rt->heap.closing, true);
    lull_signal_raise(&rt->heap.attention);
    lull_gang_wake(rt);
    for (const spawned *thread = rt->spawned; thread; thread = thread->next)
        pthread_join(thread->handle, NULL);
}
