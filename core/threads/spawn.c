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
    const char *name;
} spawned;

static void *begin(void *argument) {
    const spawned *thread = argument;
    if (thread->numa) lull_numa_pretend(thread->numa, thread->node);
    return thread->main(thread->argument);
}

bool lull_spawn(lull_heap *heap, const char *name, void *(*main)(void *), void *argument) {
    return lull_spawn_on(heap, ANY_NODE, name, main, argument);
}

static bool launch(spawned *thread) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = lull_thread_scheduler
                      ? lull_thread_scheduler->spawn(&thread->handle, begin, thread)
                      : pthread_create(&thread->handle, NULL, begin, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    if (!failure) pthread_setname_np(thread->handle, thread->name);
    return !failure;
}

static bool bind_to_its_node(const runtime *rt, const spawned *thread) {
    return !rt->numa || lull_numa_bind_own_thread(rt->numa, thread->handle, thread->node);
}

bool lull_spawn_on(lull_heap *heap, unsigned node, const char *name, void *(*main)(void *),
                   void *argument) {
    runtime *rt = runtime_of(heap);
    spawned *thread = lull_metadata_new(heap, sizeof *thread);
    if (!thread) return false;
    *thread = (spawned){.numa = rt->numa, node, main, argument, name};
    if (!launch(thread)) return false;
    thread->next = LULL_GET(rt->spawned);
    while (!LULL_CAS(rt->spawned, thread->next, thread)) {
    }
    return bind_to_its_node(rt, thread);
}

bool lull_spawn_again(runtime *rt) {
    for (spawned *thread = rt->spawned; thread; thread = thread->next)
        if (!launch(thread) || !bind_to_its_node(rt, thread)) return false;
    return true;
}

void lull_join_spawned(runtime *rt) {
    /* The signals order this store for the threads that wait on them. */
    LULL_SET(rt->heap.closing, true);
    lull_signal_raise(&rt->heap.attention);
    /* The newest end first. A cycle's thread may yet lead a pause that cannot do without helpers.
     */
    for (const spawned *thread = rt->spawned; thread; thread = thread->next) {
        if (thread == rt->last_helper) lull_gang_dismiss(rt);
        pthread_join(thread->handle, NULL);
    }
}
