/* The heap's own threads. */
#include "threads/nodes.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>

typedef struct lull_spawned {
    struct lull_spawned *next;
    pthread_t handle;
    const lull_numa *numa;
    unsigned node;
    void *(*main)(void *);
    void *argument;
    const char *name;
    bool is_helper;
} spawned;

static void *begin(void *argument) {
    const spawned *thread = argument;
    if (thread->numa) lull_numa_pretend(thread->numa, thread->node);
    return thread->main(thread->argument);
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

static bool bind_to_its_node(const spawned *thread) {
    return !thread->numa || lull_numa_bind_own_thread(thread->numa, thread->handle, thread->node);
}

static bool spawn(lull_heap *heap, spawned plan) {
    spawned *thread = lull_metadata_new(heap, sizeof *thread);
    if (!thread) return false;
    *thread = plan;
    if (!launch(thread)) return false;
    thread->next = LULL_GET(heap->parts.spawned);
    while (!LULL_CAS(heap->parts.spawned, thread->next, thread)) {
    }
    return bind_to_its_node(thread);
}

bool lull_spawn(lull_heap *heap, const char *name, void *(*main)(void *), void *argument) {
    return spawn(heap, (spawned){.numa = heap->parts.numa, ANY_NODE, main, argument, name});
}

bool lull_spawn_helper(lull_heap *heap, unsigned node, void *(*main)(void *), void *argument) {
    return spawn(heap,
                 (spawned){.numa = heap->parts.numa, node, main, argument, "lull-worker", true});
}

bool lull_spawn_again(lull_heap *heap) {
    for (spawned *thread = heap->parts.spawned; thread; thread = thread->next)
        if (!launch(thread) || !bind_to_its_node(thread)) return false;
    return true;
}

void lull_join_spawned(lull_heap *heap) {
    /* The signals order this store for the threads that wait on them. */
    LULL_SET(heap->closing, true);
    lull_signal_raise(&heap->attention);
    /* The newest end first. A cycle's thread may yet lead a pause that cannot do without helpers.
     */
    for (const spawned *thread = heap->parts.spawned; thread; thread = thread->next) {
        if (thread->is_helper) lull_gang_dismiss(heap);
        pthread_join(thread->handle, NULL);
    }
}
