/* The helpers of a pause. The leader puts out seats, and a helper that wakes in time takes one. */
#include "heap/runtime.h"
#include <unistd.h>

typedef struct gang {
    lull_heap *heap;
    lull_task *task;
    void *context;
    unsigned seats, finished;
    lull_signal seats_out, one_finished;
} gang;

/* Returns the worker's number, or 0. Taking a seat pairs with the store that put it out. */
static unsigned take_seat(gang *crew) {
    unsigned seats = LULL_GET(crew->seats);
    while (seats && !LULL_CAS(crew->seats, seats, seats - 1)) {
    }
    return seats;
}

static void *helper_main(void *argument) {
    gang *crew = argument;
    uint32_t id = (uint32_t)gettid();
    for (uint32_t seen;
         seen = lull_signal_read(&crew->seats_out), !LULL_GET(crew->heap->closing);) {
        unsigned worker = take_seat(crew);
        if (!worker) {
            lull_signal_wait(&crew->seats_out, seen, 0);
            continue;
        }
        lull_event part = {LULL_EVENT_WORKER, id, "helping", NULL, lull_now_ns()};
        crew->task(crew->context, worker);
        part.duration_ns = lull_now_ns() - part.start_ns;
        __atomic_fetch_add(&crew->finished, 1,
                           __ATOMIC_RELEASE); /* Pairs with the leader's wait. */
        lull_signal_raise(&crew->one_finished);
        lull_event_record(crew->heap, &part);
    }
    return NULL;
}

bool lull_gang_init(runtime *rt) {
    rt->gang = lull_metadata_new(&rt->heap, sizeof *rt->gang);
    if (!rt->gang) return false;
    rt->gang->heap = &rt->heap;
    for (uint64_t worker = 1; worker < rt->heap.settings.workers; worker++)
        if (!lull_spawn(&rt->heap, "lull-worker", helper_main, rt->gang)) return false;
    return true;
}

void lull_gang_wake(runtime *rt) {
    if (rt->gang) lull_signal_raise(&rt->gang->seats_out);
}

void lull_run_parallel(lull_heap *heap, unsigned workers, lull_task *task, void *context) {
    if (workers <= 1) {
        task(context, 0);
        return;
    }
    gang *crew = runtime_of(heap)->gang;
    crew->task = task;
    crew->context = context;
    LULL_SET(crew->finished, 0);
    LULL_RELEASE(crew->seats, workers - 1);
    lull_signal_raise_for(&crew->seats_out, workers - 1);
    task(context, 0);
    unsigned seated = workers - 1 - __atomic_exchange_n(&crew->seats, 0, __ATOMIC_SEQ_CST);
    for (uint32_t seen;
         seen = lull_signal_read(&crew->one_finished), LULL_ACQUIRE(crew->finished) < seated;)
        lull_signal_wait(&crew->one_finished, seen, 20 * LULL_MICROSECOND);
}
