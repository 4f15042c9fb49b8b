/* `steppers` admits threads to a phase. It counts those in a step, or is EXCLUSIVE: one thread is
 * in a step alone, or no phase is open. A phase ends when a step finds nothing while alone, and the
 * word simply stays EXCLUSIVE. Entering is sequentially consistent and leaving is a release, so
 * each step sees the phase's description and what the steps before it did. */
#include "heap/runtime.h"
#include <lull/kit/cycle.h>

#define EXCLUSIVE (UINT32_C(1) << 31)
#define MILLION 1000000
#define NOT_PACING UINT32_MAX
#define NAP_NS (50 * LULL_MICROSECOND)

/* The remark comes when a round of handshake and phase finds less than this, or after so many. */
#define LITTLE_WORK (32 * LULL_KIB)
enum { MAX_ROUNDS = 6 };

static size_t take_step(lull_cycle *cycle, unsigned lane, bool alone) {
    const lull_concurrent_phase *phase = &cycle->phase;
    lull_interleave("step");
    size_t work = phase->step(phase->context, lane, alone);
    size_t done = LULL_ADD(cycle->done, work) + work, expected = phase->expected + 1;
    uint32_t from = cycle->progress_before, to = phase->progress_after * (MILLION / 100);
    /* A phase that outlasts its estimate is still short of its end. */
    double share = (double)lull_min(done, expected - expected / 8) / (double)expected;
    if (from < to) LULL_SET(cycle->progress, from + (uint32_t)(share * (to - from)));
    return work;
}

/* Returns whether there was work. */
static bool step_in_company(lull_cycle *cycle, unsigned lane) {
    uint32_t steppers = LULL_GET(cycle->steppers);
    do {
        if (steppers & EXCLUSIVE) return false;
    } while (!LULL_CAS(cycle->steppers, steppers, steppers + 1));
    size_t work = take_step(cycle, lane, false);
    __atomic_fetch_sub(&cycle->steppers, 1, __ATOMIC_RELEASE);
    return work;
}

static void nap(lull_thread *thread) {
    lull_enter_blocking(&thread->mutator);
    lull_sleep(NAP_NS);
    lull_leave_blocking(&thread->mutator);
}

bool lull_cycle_poll(lull_cycle *cycle) {
    lull_poll(&cycle->leader->mutator);
    return !cycle->aborted && !LULL_GET(cycle->heap->closing);
}

static bool step_until_done(lull_cycle *cycle) {
    bool dry = false;
    for (unsigned turns = 0;;) {
        lull_yield_point(cycle->leader, cycle->phase.name);
        if (!lull_cycle_poll(cycle)) return false;
        uint32_t nobody = 0;
        if ((dry || !LULL_GET(cycle->crowded)) && LULL_CAS(cycle->steppers, nobody, EXCLUSIVE)) {
            if (!take_step(cycle, 0, true)) return true;
            LULL_RELEASE(cycle->steppers, 0);
            dry = false;
        } else if ((dry = !step_in_company(cycle, 0))) {
            lull_relax(&turns);
        }
    }
}

/* Progress goes on from where the last phase left it. */
static bool continue_with(lull_cycle *cycle, lull_concurrent_phase phase) {
    lull_event event = {LULL_EVENT_CONCURRENT,
                        cycle->leader->id,
                        phase.name,
                        NULL,
                        lull_now_ns(),
                        .leader_cpu_ns = lull_thread_cpu_ns()};
    cycle->phase = phase;
    LULL_SET(cycle->crowded, cycle->threads > 1);
    LULL_RELEASE(cycle->steppers, 0);
    LULL_SET(cycle->phase_open, true);
    if (cycle->threads > 1) lull_signal_raise(&cycle->heap->attention);

    bool finished = step_until_done(cycle);
    LULL_SET(cycle->phase_open, false);

    event.leader_cpu_ns = lull_thread_cpu_ns() - event.leader_cpu_ns;
    event.cause = finished ? NULL : "aborted";
    event.duration_ns = lull_now_ns() - event.start_ns;
    lull_event_record(cycle->heap, &event);
    return finished;
}

bool lull_cycle_phase(lull_cycle *cycle, lull_concurrent_phase phase) {
    cycle->done = 0;
    cycle->progress_before = (uint32_t)lull_max(LULL_GET(cycle->progress),
                                                cycle->phase.progress_after * (MILLION / 100));
    return continue_with(cycle, phase);
}

bool lull_cycle_handshake(lull_cycle *cycle) {
    lull_handshake(cycle->leader, NULL, NULL);
    return lull_cycle_poll(cycle);
}

/* Returns false, with the pause ended, if it came to a full collection. */
static bool pause_may_go_on(lull_cycle *cycle, lull_pause *pause) {
    if (cycle->heap->logs_lost) lull_collect_in(pause, LULL_COLLECT_FULL);
    if (!cycle->aborted) return true;
    lull_pause_end(pause);
    return false;
}

bool lull_cycle_pause(lull_cycle *cycle, lull_pause *pause, const char *kind) {
    lull_yield_point(cycle->leader, kind);
    lull_world_lock(cycle->leader);
    if (cycle->aborted) {
        lull_lock_drop(&cycle->heap->world.lock);
        return false;
    }
    lull_pause_begin_locked(pause, cycle->leader, "cycle");
    pause->event.kind = kind;
    return pause_may_go_on(cycle, pause);
}

static bool finish_in_pause(lull_pause *pause, const lull_concurrent_phase *phase) {
    /* However late it is, each attempt gets somewhere. */
    uint64_t target = pause->heap->settings.pause_target_ns;
    uint64_t deadline = lull_max(pause->event.start_ns + target / 2, lull_now_ns() + target / 8);
    bool finished = false;
    /* A few steps even so, since telling that there is nothing left takes two. */
    for (unsigned steps = 0; !finished && (steps < 4 || lull_now_ns() < deadline); steps++)
        finished = !phase->step(phase->context, 0, true);
    lull_pause_phase(pause, "mark");
    return finished;
}

bool lull_cycle_remark(lull_cycle *cycle, lull_pause *pause, lull_concurrent_phase phase,
                       void (*prepare)(lull_pause *pause)) {
    for (;;) {
        for (unsigned round = 0; round < MAX_ROUNDS; round++) {
            size_t done_before = cycle->done;
            if (!lull_cycle_handshake(cycle) || !continue_with(cycle, phase)) return false;
            if (cycle->done - done_before <= LITTLE_WORK) break;
        }

        if (!lull_cycle_pause(cycle, pause, "remark")) return false;
        if (prepare) prepare(pause);
        if (!pause_may_go_on(cycle, pause)) return false;
        pause->event.kind = "remark";
        bool finished = finish_in_pause(pause, &phase);
        if (!pause_may_go_on(cycle, pause)) return false;
        if (finished) return true;
        pause->event.cause = "unfinished";
        lull_pause_end(pause);
    }
}

size_t lull_cycle_expected_live(const lull_cycle *cycle) {
    size_t last = LULL_GET(cycle->heap->stats.live_bytes);
    return last ? lull_min(last + last / 8, cycle->at_start.used) : cycle->at_start.used;
}

void lull_cycle_delivered(lull_cycle *cycle) {
    lull_trigger_learn_cycle(&cycle->trigger, cycle->at_start.used,
                             lull_now_ns() - cycle->start_ns);
    LULL_SET(cycle->progress, NOT_PACING);
}

/* Acquire: pairs with the leader's release of `ended`, for a caller that waited for it. */
bool lull_cycle_is_running(const lull_cycle *cycle) {
    return LULL_GET(cycle->started) != LULL_ACQUIRE(cycle->ended);
}

void lull_cycle_learn_growth(lull_cycle *cycle, size_t old_bytes) {
    uint64_t now = lull_now_ns();
    lull_trigger_learn_growth(&cycle->trigger, old_bytes, now - cycle->last_growth_ns);
    cycle->last_growth_ns = now;
}

bool lull_cycle_is_due(const lull_cycle *cycle) {
    if (lull_cycle_is_running(cycle)) return false;
    lull_occupancy now = cycle->hooks.occupancy(cycle->heap);
    if (cycle->start_occupancy == LULL_AUTO) return lull_trigger_due(&cycle->trigger, now);
    return now.used * 100 >= cycle->start_occupancy * (now.used + now.headroom);
}

void lull_cycle_start(lull_cycle *cycle) {
    cycle->at_start = cycle->hooks.occupancy(cycle->heap);
    cycle->start_ns = lull_now_ns();
    cycle->phase.progress_after = 0;
    LULL_SET(cycle->aborted, false);
    LULL_SET(cycle->progress, cycle->pacing ? 0 : NOT_PACING);
    LULL_ADD(cycle->started, 1);
    lull_signal_raise(&cycle->heap->attention);
}

void lull_cycle_abort(lull_cycle *cycle) {
    LULL_SET(cycle->aborted, true);
    LULL_SET(cycle->steppers, EXCLUSIVE);
    LULL_SET(cycle->progress, NOT_PACING);
}

/* Waits, at a safepoint, and returns false if the heap is closing instead. */
static bool await(lull_cycle *cycle, bool (*condition)(const lull_cycle *)) {
    lull_heap *heap = cycle->heap;
    for (;;) {
        uint32_t seen = lull_signal_read(&heap->attention);
        if (LULL_GET(heap->closing)) return false;
        if (condition(cycle)) return true;
        lull_signal_wait(&heap->attention, seen, 0);
    }
}

static bool has_work(const lull_cycle *cycle) {
    const lull_heap *heap = cycle->heap;
    return lull_cycle_is_running(cycle) ||
           (heap->settings.stress_cycles && LULL_GET(heap->world.mutators));
}

static void run_one(lull_cycle *cycle) {
    if (!cycle->aborted && cycle->hooks.run(cycle->heap))
        LULL_ADD(cycle->heap->stats.collections.concurrent, 1);
    LULL_SET(cycle->progress, NOT_PACING);
    LULL_RELEASE(cycle->ended, cycle->ended + 1);
    lull_signal_raise(&cycle->heap->attention);
}

static void leader_main(lull_thread *thread, void *context) {
    lull_cycle *cycle = context;
    cycle->leader = thread;
    while (await(cycle, has_work)) {
        /* Back-to-back pauses could keep the mutators from ever running. */
        if (!lull_cycle_is_running(cycle)) lull_sleep(NAP_NS);
        lull_leave_blocking(&thread->mutator);
        if (lull_cycle_is_running(cycle))
            run_one(cycle);
        else
            lull_collect_because(thread, LULL_COLLECT_CONCURRENT, "stress");
        lull_enter_blocking(&thread->mutator);
    }
}

static bool phase_is_open(const lull_cycle *cycle) { return LULL_GET(cycle->phase_open); }

static void helper_main(lull_thread *thread, void *context) {
    lull_cycle *cycle = context;
    while (await(cycle, phase_is_open)) {
        lull_leave_blocking(&thread->mutator);
        while (phase_is_open(cycle) && step_in_company(cycle, thread->number))
            lull_poll(&thread->mutator);
        lull_enter_blocking(&thread->mutator);
        lull_sleep(NAP_NS);
    }
}

bool lull_cycle_init(lull_cycle *cycle, lull_heap *heap, lull_cycle_hooks hooks) {
    if (cycle->threads == LULL_AUTO) cycle->threads = (heap->settings.workers + 3) / 4;
    cycle->heap = heap;
    cycle->hooks = hooks;
    cycle->steppers = EXCLUSIVE;
    cycle->progress = NOT_PACING;
    cycle->last_growth_ns = lull_now_ns();
    heap->cycle = cycle;
    for (uint64_t i = 0; i < cycle->threads; i++)
        if (!lull_thread_start(heap, "lull-cycle", i ? helper_main : leader_main, cycle))
            return false;
    return true;
}

void lull_await_cycle(lull_mutator *m) {
    lull_heap *heap = lull_heap_of(m);
    if (!heap->cycle) return;
    uint64_t started = LULL_GET(heap->cycle->started);
    lull_enter_blocking(m);
    for (uint32_t seen;
         seen = lull_signal_read(&heap->attention), LULL_ACQUIRE(heap->cycle->ended) < started;)
        lull_signal_wait(&heap->attention, seen, 0);
    lull_leave_blocking(m);
}

static uint64_t owed_ns(const lull_cycle *cycle) {
    uint32_t progress = LULL_GET(cycle->progress);
    if (progress == NOT_PACING) return 0;
    return lull_pacer_slice_ns((double)progress / MILLION,
                               cycle->hooks.occupancy(cycle->heap).headroom,
                               cycle->at_start.headroom, cycle->heap->settings.pause_target_ns);
}

/* With no work to be had, the mutator waits a little instead: its core may be the one that the
 * leader needs. */
void lull_cycle_pace(lull_thread *thread) {
    lull_cycle *cycle = thread->heap->cycle;
    uint64_t slice = owed_ns(cycle);
    if (!slice) return;
    lull_stall stall = lull_stall_begin(thread);
    uint64_t start = lull_now_ns(), worked_at = start;
    const char *kind = "pacing";
    for (uint64_t now = start; now - start < slice && owed_ns(cycle);) {
        if (!LULL_GET(cycle->crowded)) LULL_SET(cycle->crowded, true);
        bool worked = step_in_company(cycle, thread->number);
        now = lull_now_ns();
        if (worked) {
            worked_at = now;
            kind = "assist";
        } else if (now - worked_at > NAP_NS / 2) {
            nap(thread);
            now = lull_now_ns();
        }
        if (LULL_GET(thread->mutator.poll)) break;
    }
    lull_stall_end(thread, stall, kind);
    lull_poll(&thread->mutator);
}
