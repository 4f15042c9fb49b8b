/* Safepoints and handshakes, against the number of other mutators. */
#include "micro.h"
#include <lull/kit/heap.h>
#include <stdlib.h>

typedef struct crowd {
    lull_heap *heap;
    bool blocks, dismissed;
    unsigned attached;
    lull_signal changed;
} crowd;

static void *stand_by(void *argument) {
    crowd *all = argument;
    lull_error error;
    lull_mutator *m = lull_attach(all->heap, &error);
    if (!m) die(&error);
    if (all->blocks) lull_enter_blocking(m);
    LULL_ADD(all->attached, 1);
    for (uint32_t seen; seen = lull_signal_read(&all->changed), !LULL_GET(all->dismissed);) {
        if (all->blocks)
            lull_signal_wait(&all->changed, seen, 0);
        else
            lull_poll(m);
    }
    if (all->blocks) lull_leave_blocking(m);
    lull_detach(m);
    return NULL;
}

static void among(lull_benchmark_run *run, bool blocks, void (*operation)(lull_thread *)) {
    crowd all = {lull_heap_of(run->m), blocks};
    size_t count = (size_t)run->argument;
    pthread_t *threads = must_allocate(count * sizeof *threads);
    lull_enter_blocking(run->m);
    for (size_t i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, stand_by, &all))
            die(&(lull_error){LULL_SYSTEM, "cannot start a thread"});
    while (LULL_GET(all.attached) < count) lull_sleep(LULL_MILLISECOND);
    lull_leave_blocking(run->m);
    while (run->next(run, 1)) operation(lull_thread_of(run->m));
    LULL_SET(all.dismissed, true);
    lull_signal_raise(&all.changed);
    lull_enter_blocking(run->m);
    for (size_t i = 0; i < count; i++) pthread_join(threads[i], NULL);
    lull_leave_blocking(run->m);
    free(threads);
}

static void empty_pause(lull_thread *thread) {
    lull_pause pause;
    lull_pause_begin(&pause, thread, "request");
    lull_pause_end(&pause);
}

static void handshake(lull_thread *thread) { lull_handshake(thread, NULL, NULL); }

static void stop_running(lull_benchmark_run *run) { among(run, false, empty_pause); }
static void stop_blocked(lull_benchmark_run *run) { among(run, true, empty_pause); }
static void shake_running(lull_benchmark_run *run) { among(run, false, handshake); }
static void shake_blocked(lull_benchmark_run *run) { among(run, true, handshake); }

static void poll(lull_benchmark_run *run) { LULL_EACH_ITERATION(run) lull_poll(run->m); }

static void block(lull_benchmark_run *run) {
    LULL_EACH_ITERATION(run) {
        lull_enter_blocking(run->m);
        lull_leave_blocking(run->m);
    }
}

const lull_benchmark thread_benchmarks[] = {
    {"poll", poll},
    {"enter-and-leave-blocking", block},
    {"safepoint/running-threads", stop_running, {1, 4, 16}},
    {"safepoint/blocked-threads", stop_blocked, {1, 16, 256}},
    {"handshake/running-threads", shake_running, {1, 4, 16}},
    {"handshake/blocked-threads", shake_blocked, {1, 16, 256}},
    {0},
};
