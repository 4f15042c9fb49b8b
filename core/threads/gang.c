/* The helpers of a pause. The leader puts out seats, and a helper that wakes in time takes one.
 * Where workers belong to nodes, each node has a bench of its own; otherwise there is one. */
#include "threads/nodes.h"
#include <unistd.h>

typedef struct bench {
    LULL_CACHE_ALIGNED struct lull_gang *crew;
    unsigned helpers, seats;
    unsigned workers_before; /* Its seats are numbered from here. */
    lull_signal seats_out;
} bench;

typedef struct lull_gang {
    lull_heap *heap;
    lull_task *task;
    void *context;
    unsigned finished, bench_count;
    bool dismissed;
    lull_signal one_finished;
    bench benches[];
} gang;

/* Returns the worker's number, or 0. Taking a seat pairs with the store that put it out. */
static unsigned take_seat(bench *own) {
    unsigned seats = LULL_GET(own->seats);
    while (seats && !LULL_CAS(own->seats, seats, seats - 1)) {
    }
    return seats ? own->workers_before + seats : 0;
}

static void *helper_main(void *argument) {
    bench *own = argument;
    gang *crew = own->crew;
    uint32_t id = (uint32_t)gettid();
    for (uint32_t seen; seen = lull_signal_read(&own->seats_out), !LULL_GET(crew->dismissed);) {
        unsigned worker = take_seat(own);
        if (!worker) {
            lull_signal_wait(&own->seats_out, seen, 0);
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

bool lull_gang_init(lull_heap *heap) {
    const lull_numa *numa = heap->parts.numa;
    bool by_node = numa && numa->routes;
    unsigned benches = by_node ? numa->map.count : 1;
    gang *crew = heap->parts.gang = lull_metadata_new(heap, sizeof *crew + benches * sizeof(bench));
    if (!crew) return false;
    crew->heap = heap;
    crew->bench_count = benches;
    for (unsigned i = 0; i < benches; i++) crew->benches[i].crew = crew;
    unsigned workers = (unsigned)heap->settings.workers;
    /* The leader may be on any node, so with benches none can count on it. */
    for (unsigned helper = by_node && workers > 1 ? 0 : 1; helper < workers; helper++) {
        unsigned node = numa ? lull_numa_helper_node(numa, helper) : ANY_NODE;
        bench *own = &crew->benches[by_node ? node : 0];
        own->helpers++;
        if (!lull_spawn_helper(heap, node, helper_main, own)) return false;
    }
    return true;
}

/* The signals order the store for the helpers. */
void lull_gang_dismiss(lull_heap *heap) {
    gang *crew = heap->parts.gang;
    LULL_SET(crew->dismissed, true);
    for (unsigned i = 0; i < crew->bench_count; i++) lull_signal_raise(&crew->benches[i].seats_out);
}

unsigned lull_gang_helpers_on(const lull_heap *heap, unsigned node) {
    return heap->parts.gang->benches[node].helpers;
}

static void run(gang *crew, const unsigned *seats, bool all_run, lull_task *task, void *context) {
    crew->task = task;
    crew->context = context;
    LULL_SET(crew->finished, 0);
    unsigned seated = 0;
    for (unsigned i = 0; i < crew->bench_count; seated += seats[i++]) {
        if (!seats[i]) continue;
        crew->benches[i].workers_before = seated;
        LULL_RELEASE(crew->benches[i].seats, seats[i]);
        lull_signal_raise_for(&crew->benches[i].seats_out, seats[i]);
    }
    task(context, 0);
    for (unsigned i = 0; !all_run && i < crew->bench_count; i++)
        seated -= __atomic_exchange_n(&crew->benches[i].seats, 0, __ATOMIC_SEQ_CST);
    for (uint32_t seen;
         seen = lull_signal_read(&crew->one_finished), LULL_ACQUIRE(crew->finished) < seated;)
        lull_signal_wait(&crew->one_finished, seen, 20 * LULL_MICROSECOND);
}

void lull_run_on_nodes(lull_heap *heap, const unsigned *seats, lull_task *task, void *context) {
    run(heap->parts.gang, seats, true, task, context);
}

void lull_run_parallel(lull_heap *heap, unsigned workers, lull_task *task, void *context) {
    if (workers <= 1) {
        task(context, 0);
        return;
    }
    gang *crew = heap->parts.gang;
    unsigned seats[LULL_MAX_NODES] = {0};
    if (crew->bench_count == 1) seats[0] = workers - 1;
    for (unsigned helper = 1; crew->bench_count > 1 && helper < workers; helper++)
        seats[lull_numa_helper_node(heap->parts.numa, helper)]++;
    run(crew, seats, false, task, context);
}
