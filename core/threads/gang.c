/* The helpers of a pause. The leader puts out seats, and a helper that wakes in time takes one.
 * Where workers belong to nodes, each node has a bench of its own; otherwise there is one.
 *
 * Where each core has a mutator, those that have stopped take the seats: they are on their cores
 * already, and the kernel then has no thread to place, before the pause or after it. */
#include "threads/nodes.h"
#include "threads/safepoints.h"
#include <lull/kit/options.h>
#include <unistd.h>

#define LONGEST_STAND_BY_NS (10 * LULL_MILLISECOND)
enum { LONGEST_SPIN_TURNS = 20000 };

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
    unsigned finished, bench_count, bystanders;
    bool dismissed, is_of_given_size;
    lull_signal one_finished;
    bench benches[];
} gang;

static void run_part(gang *crew, unsigned worker) {
    if (lull_is_profiled(crew->heap))
        lull_costs_run_part(crew->heap, crew->task, crew->context, worker);
    else
        crew->task(crew->context, worker);
}

/* Returns the worker's number, or 0. Taking a seat pairs with the store that put it out. */
static unsigned take_seat(bench *own) {
    unsigned seats = LULL_GET(own->seats);
    while (seats && !LULL_CAS(own->seats, seats, seats - 1)) {
    }
    return seats ? own->workers_before + seats : 0;
}

/* Returns false if there was no seat. */
static bool serve(bench *own, uint32_t id) {
    gang *crew = own->crew;
    lull_heap *heap = crew->heap;
    unsigned worker = take_seat(own);
    if (!worker) return false;
    lull_event part = {LULL_EVENT_WORKER, id, "helping", NULL, lull_now_ns()};
    run_part(crew, worker);
    part.duration_ns = lull_now_ns() - part.start_ns;
    __atomic_fetch_add(&crew->finished, 1, __ATOMIC_RELEASE); /* Pairs with the leader's wait. */
    lull_signal_raise(&crew->one_finished);
    lull_event_record(heap, &part);
    return true;
}

static void *helper_main(void *argument) {
    bench *own = argument;
    lull_heap *heap = own->crew->heap;
    uint32_t id = (uint32_t)gettid();
    lull_profiler_meet_thread(heap);
    for (uint32_t seen;
         seen = lull_signal_read(&own->seats_out), !LULL_GET(own->crew->dismissed);) {
        if (serve(own, id)) continue;
        lull_cost rest = lull_cost_end(heap, &(lull_cost){0});
        lull_charge_pause(heap, &(lull_charge){"idle", "workers", rest});
        lull_cores_review(heap);
        lull_signal_wait(&own->seats_out, seen, 0);
    }
    return NULL;
}

/* Only for a collector that is after short pauses, since it costs CPU time. */
static bool is_worth_standing_by(const lull_thread *thread) {
    const lull_heap *heap = thread->heap;
    unsigned mutators = LULL_GET(heap->world.active_mutators);
    return lull_is_mutator(thread) && heap->cycle && mutators > 1 &&
           mutators == lull_usable_cores(heap) && lull_mutators_fill_cores(heap) &&
           heap->parts.gang->bench_count == 1 && !lull_has_neighbours(heap);
}

bool lull_stand_by(lull_thread *thread, bool (*is_over)(lull_thread *thread)) {
    if (!is_worth_standing_by(thread)) return false;
    gang *crew = thread->heap->parts.gang;
    uint64_t patience = lull_min(thread->heap->settings.pause_target_ns, LONGEST_STAND_BY_NS);
    lull_shift shift = lull_shift_begin();
    uint64_t deadline = shift.wall_ns + patience;
    lull_cost begun = lull_cost_begin(thread->heap);
    LULL_ADD(crew->bystanders, 1);
    bool over;
    for (unsigned turns = 0; !(over = is_over(thread)) && lull_now_ns() < deadline;
         lull_relax(&turns))
        if (serve(crew->benches, thread->id)) deadline = lull_now_ns() + patience;
    LULL_SUB(crew->bystanders, 1);
    lull_charge_pause(thread->heap,
                      &(lull_charge){"idle", "mutators", lull_cost_end(thread->heap, &begun)});
    lull_shift_end(thread->heap, &shift);
    return over;
}

unsigned lull_workers_for_short_pause(const lull_heap *heap) {
    if (heap->parts.gang->is_of_given_size) return (unsigned)heap->settings.workers;
    if (lull_has_neighbours(heap)) return 1;
    return (unsigned)(heap->parts.numa ? heap->settings.workers
                                       : lull_min(heap->settings.workers, lull_usable_cores(heap)));
}

void lull_await_workers(const lull_heap *heap, unsigned *turns) {
    if (heap->settings.workers <= lull_usable_cores(heap) && lull_has_neighbours(heap) &&
        ++*turns < LONGEST_SPIN_TURNS)
        lull_spin();
    else
        lull_relax(turns);
}

bool lull_gang_init(lull_heap *heap) {
    const lull_numa *numa = heap->parts.numa;
    bool by_node = numa && numa->routes;
    unsigned benches = by_node ? numa->map.count : 1;
    gang *crew = heap->parts.gang = lull_metadata_new(heap, sizeof *crew + benches * sizeof(bench));
    if (!crew) return false;
    crew->heap = heap;
    crew->bench_count = benches;
    crew->is_of_given_size = lull_option_given(heap, "workers");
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

void lull_gang_reset_in_child(lull_heap *heap) { heap->parts.gang->bystanders = 0; }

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
        unsigned empty = (unsigned)lull_minus(seats[i], all_run ? 0 : LULL_GET(crew->bystanders));
        if (empty) lull_signal_raise_for(&crew->benches[i].seats_out, empty);
    }
    run_part(crew, 0);
    for (unsigned i = 0; !all_run && i < crew->bench_count; i++)
        seated -= __atomic_exchange_n(&crew->benches[i].seats, 0, __ATOMIC_SEQ_CST);
    lull_cost idle = lull_idle_begin(crew->heap);
    for (uint32_t seen;
         seen = lull_signal_read(&crew->one_finished), LULL_ACQUIRE(crew->finished) < seated;)
        lull_signal_wait(&crew->one_finished, seen, 20 * LULL_MICROSECOND);
    lull_idle_end(crew->heap, &idle);
    if (lull_is_profiled(crew->heap)) lull_costs_end_task(crew->heap);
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
