/* Sharing a pause's work between its workers: steps, ranges of numbers, and threads. */
#include "threads/safepoints.h"
#include <lull/kit/sweep.h>

/* Waking helpers costs about as much. */
#define WORTH_SHARING_NS (100 * LULL_MICROSECOND)

bool lull_pause_run_steps(lull_pause *pause, const char *name, lull_step *step, void *context,
                          uint64_t deadline_ns) {
    bool finished = false;
    /* A few steps however late it is, since telling that there is nothing left takes two. */
    for (unsigned steps = 0; !finished && (steps < 3 || lull_now_ns() < deadline_ns); steps++)
        finished = !step(context, 0, true);
    lull_pause_phase(pause, name);
    return finished;
}

typedef struct shared_steps {
    lull_step *step;
    void *context;
    uint64_t deadline_ns;
} shared_steps;

static void take_steps(void *context, unsigned worker) {
    const shared_steps *steps = context;
    while (steps->step(steps->context, worker, false) &&
           (steps->deadline_ns == UINT64_MAX || lull_now_ns() < steps->deadline_ns)) {
    }
}

void lull_pause_share_steps(lull_pause *pause, const char *name, lull_step *step, void *context) {
    unsigned workers = (unsigned)pause->heap->settings.workers;
    pause->event.pause.workers = (uint16_t)workers;
    lull_run_parallel(pause->heap, workers, take_steps, &(shared_steps){step, context, UINT64_MAX});
    lull_pause_phase(pause, name);
}

bool lull_pause_share_steps_until(lull_pause *pause, const char *name, lull_step *step,
                                  void *context, uint64_t deadline_ns) {
    unsigned workers = lull_workers_for_short_pause(pause->heap);
    for (;;) {
        uint64_t until = workers > 1 ? lull_now_ns() + WORTH_SHARING_NS : deadline_ns;
        if (lull_pause_run_steps(pause, name, step, context, lull_min(until, deadline_ns)))
            return true;
        if (lull_now_ns() >= deadline_ns) return false;
        pause->event.pause.workers = (uint16_t)workers;
        lull_run_parallel(pause->heap, workers, take_steps,
                          &(shared_steps){step, context, deadline_ns});
    }
}

typedef struct shared_range {
    lull_range_task *task;
    void *context;
    size_t grain;
    lull_cursor rest;
} shared_range;

static void take_pieces(void *context, unsigned worker) {
    shared_range *range = context;
    for (size_t first = 0, count; (count = lull_cursor_claim(&range->rest, range->grain, &first));)
        range->task(range->context, worker, first, first + count);
}

/* A helper must get several pieces, to pay for waking it. */
void lull_share_range(lull_heap *heap, unsigned workers, size_t count, size_t grain,
                      lull_range_task *task, void *context) {
    enum { PIECES_PER_WORKER = 4 };
    grain = lull_clamp(grain * heap->settings.step_size / LULL_USUAL_STEP_SIZE, 1, grain);
    workers = (unsigned)lull_min(workers, count / grain / PIECES_PER_WORKER);
    if (workers <= 1)
        task(context, 0, 0, count);
    else
        lull_run_parallel(heap, workers, take_pieces,
                          &(shared_range){task, context, grain, {0, count}});
}

typedef struct shared_threads {
    lull_thread_action *action;
    void *context;
    lull_thread_scope scope;
    lull_thread *next;
} shared_threads;

static lull_thread *active_at(lull_heap *heap, lull_link *link) {
    return link == &heap->world.active ? NULL : lull_thread_at(link);
}

static lull_thread *thread_after(const lull_thread *thread, lull_thread_scope scope) {
    return scope == LULL_ALL_THREADS ? thread->next : active_at(thread->heap, thread->link.next);
}

static void take_threads(void *context, unsigned worker) {
    (void)worker;
    shared_threads *threads = context;
    for (lull_thread *thread = LULL_GET(threads->next); thread;) {
        if (!LULL_CAS(threads->next, thread, thread_after(thread, threads->scope))) continue;
        if (lull_is_mutator(thread)) threads->action(thread, threads->context);
        thread = LULL_GET(threads->next);
    }
}

void lull_share_threads(lull_heap *heap, unsigned workers, lull_thread_scope scope,
                        lull_thread_action *action, void *context) {
    enum { ROOTS_PER_THREAD = 64, ROOTS_PER_WORKER_AND_STEP = 8 };
    size_t roots = 0, per_worker = ROOTS_PER_WORKER_AND_STEP * heap->settings.step_size;
    size_t most =
        lull_min(lull_min(workers, lull_workers_for_short_pause(heap)), heap->world.mutators);
    lull_thread *first =
        scope == LULL_ALL_THREADS ? heap->world.first : active_at(heap, heap->world.active.next);
    for (const lull_thread *each = first; most > 1 && each && roots / per_worker < most;
         each = thread_after(each, scope))
        roots += ROOTS_PER_THREAD + (size_t)(each->mutator.root_top - each->root_base);
    lull_run_parallel(heap, (unsigned)lull_clamp(roots / per_worker, 1, most), take_threads,
                      &(shared_threads){action, context, scope, first});
}
