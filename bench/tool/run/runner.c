#include "runner.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

const char *const stage_names[] = {"set-up", "warm-up", "timed", "finish", "done"};

enum { ROWS_WHEN_SHORT = 5 };

typedef struct driver {
    runner *run;
    lull_instance *instance;
    pthread_t thread;
    bool first;
    uint64_t steps;
    histogram *latencies; /* With a rate. */
} driver;

snapshot snapshot_take(const lull_heap *heap) {
    cpu_totals machine = cpu_totals_read();
    struct timespec cpu;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    snapshot now = {lull_now_ns(), (uint64_t)cpu.tv_sec * 1000000000 + (uint64_t)cpu.tv_nsec,
                    lull_stats_read(heap)};
    now.counter_count = lull_counters_read(heap, now.counters);
    now.placement = lull_placement_read(heap);
    now.machine = machine;
    now.machine.resumptions = times_resumed();
    return now;
}

/* Pairs with the release in advance(), which publishes the stage's snapshot. */
stage runner_stage(const runner *run) { return __atomic_load_n(&run->stage, __ATOMIC_ACQUIRE); }

static bool stopping(const runner *run) {
    return __atomic_load_n(&run->stopping, __ATOMIC_RELAXED);
}
void runner_stop(runner *run) { __atomic_store_n(&run->stopping, true, __ATOMIC_RELAXED); }

/* Returns true to one of the threads. */
static bool meet(driver *self) {
    lull_enter_blocking(self->instance->m);
    bool chosen = pthread_barrier_wait(&self->run->barrier) != 0;
    lull_leave_blocking(self->instance->m);
    return chosen;
}

static void advance(driver *self, stage next) {
    runner *run = self->run;
    if (meet(self)) {
        if (next == STAGE_TIMED) findings_begin(&run->found, run->plan, self->instance->m);
        if (next == STAGE_TIMED) lull_profile_restart(run->heap);
        run->began[next] = snapshot_take(run->heap);
        if (next == STAGE_FINISH) lull_profile_read(run->heap, &run->profile);
        __atomic_store_n(&run->stage, next, __ATOMIC_RELEASE);
        if (next == STAGE_FINISH && !stopping(run))
            findings_end(&run->found, run->plan, self->instance->m);
    }
    meet(self);
}

static void run_flat_out(driver *self, uint64_t first, uint64_t count) {
    lull_instance *instance = self->instance;
    void (*step)(lull_instance *, uint64_t) = self->run->plan->workload->step;
    for (uint64_t done = 0; done < count && !stopping(self->run);) {
        step(instance, first + done++);
        __atomic_store_n(&self->steps, done, __ATOMIC_RELAXED);
        lull_poll(instance->m);
    }
}

/* Open loop: a step's latency runs from when it was due, so a delay counts against every step that
 * queued behind it. The thread waits as a running mutator, and gives the collector no hint unless
 * it is told to. */
static void run_at_rate(driver *self, uint64_t first, uint64_t count) {
    lull_instance *instance = self->instance;
    const run_plan *plan = self->run->plan;
    memset(self->latencies, 0, sizeof *self->latencies);
    uint64_t start = lull_now_ns(), now = start;
    for (uint64_t done = 0; done < count && !stopping(self->run);) {
        uint64_t due = start + (uint64_t)((double)done * 1e9 / (double)plan->rate);
        for (lull_poll(instance->m); now < due; now = lull_now_ns()) {
            if (stopping(self->run)) return;
            if (plan->lends_idle) lull_lend_idle_time(instance->m, due - now);
            lull_poll(instance->m);
        }
        plan->workload->step(instance, first + done++);
        now = lull_now_ns();
        histogram_add(self->latencies, now - due);
        __atomic_store_n(&self->steps, done, __ATOMIC_RELAXED);
    }
}

static void run_stage(driver *self, stage next, uint64_t first, uint64_t count) {
    advance(self, next);
    __atomic_store_n(&self->steps, 0, __ATOMIC_RELAXED);
    const lull_placement *placement = &self->run->began[next].placement;
    bool counts_loads = next == STAGE_TIMED && placement->node_count && !placement->topology;
    load_counters counters = counts_loads ? load_counters_start() : (load_counters){-1, -1};
    (self->latencies ? run_at_rate : run_flat_out)(self, first, count);
    node_loads loads = load_counters_stop(counters);
    __atomic_fetch_add(&self->run->loads.all, loads.all, __ATOMIC_RELAXED);
    __atomic_fetch_add(&self->run->loads.remote, loads.remote, __ATOMIC_RELAXED);
}

static void *drive(void *argument) {
    driver *self = argument;
    runner *run = self->run;
    const run_plan *plan = run->plan;
    const lull_workload *workload = plan->workload;
    lull_instance *instance = self->instance;
    lull_error error;
    if (!(instance->m = lull_attach_as(run->heap, workload->shape, &error))) die(&error);

    if (self->first && workload->set_up_shared) workload->set_up_shared(instance);
    meet(self);
    workload->set_up(instance);
    run_stage(self, STAGE_WARM_UP, 0, plan->warmup);
    run_stage(self, STAGE_TIMED, plan->warmup, plan->ops);
    advance(self, STAGE_FINISH);
    if (workload->finish) workload->finish(instance);
    meet(self);
    if (self->first && workload->finish_shared) workload->finish_shared(instance);
    advance(self, STAGE_DONE);

    lull_detach(instance->m);
    eventfd_write(run->done_fd, 1);
    return NULL;
}

static void fail(lull_instance *instance, const lull_error *error) {
    (void)instance;
    die(error);
}

static void print_findings(void *found) { findings_print(found, stderr, ROWS_WHEN_SHORT); }

/* The first thread to run out explains, and any other waits for the end. */
static void explain_shortage(lull_mutator *m, const lull_error *error, void *context) {
    runner *run = context;
    if (__atomic_exchange_n(&run->short_of_memory, true, __ATOMIC_SEQ_CST)) {
        lull_enter_blocking(m);
        for (;;) pause();
    }
    findings_explain_shortage(&run->found, run->plan, m);
    fflush(stdout); /* A script's output so far. */
    die_explaining(error, print_findings, &run->found);
}

static void must(int failure, const char *what) {
    if (!failure) return;
    lull_error error;
    lull_fail(&error, LULL_SYSTEM, "cannot create %s: %s", what, strerror(failure));
    die(&error);
}

runner *runner_start(const run_plan *plan, lull_heap *heap) {
    runner *run = must_allocate(sizeof *run);
    *run = (runner){plan,
                    heap,
                    must_allocate(plan->threads * sizeof(driver *)),
                    must_allocate(plan->workload->shared_bytes),
                    .done_fd = eventfd(0, EFD_CLOEXEC),
                    .began = {snapshot_take(heap)}};
    lull_on_out_of_memory(heap, explain_shortage, run);
    must(run->done_fd < 0 ? errno : 0, "an eventfd");
    must(pthread_barrier_init(&run->barrier, NULL, (unsigned)plan->threads), "a barrier");
    for (uint64_t i = 0; i < plan->threads; i++) {
        driver *self = run->drivers[i] = must_allocate(sizeof *self);
        *self = (driver){run, must_allocate(plan->workload->instance_bytes), .first = i == 0,
                         .latencies = plan->rate ? must_allocate(sizeof(histogram)) : NULL};
        *self->instance = (lull_instance){
            NULL,           plan->size, plan->seed + i, LULL_CHECKSUM_START, run->shared,
            plan->settings, fail};
        if (self->first) self->instance->output = plan->json ? stderr : stdout;
        must(pthread_create(&self->thread, NULL, drive, self), "a thread");
    }
    return run;
}

uint64_t runner_steps(const runner *run) {
    uint64_t steps = 0;
    for (uint64_t i = 0; i < run->plan->threads; i++)
        steps += __atomic_load_n(&run->drivers[i]->steps, __ATOMIC_RELAXED);
    return steps;
}

void runner_add_latencies(const runner *run, histogram *latencies) {
    for (uint64_t i = 0; run->plan->rate && i < run->plan->threads; i++)
        histogram_merge(latencies, run->drivers[i]->latencies);
}

uint64_t runner_join(runner *run) {
    uint64_t checksum = 0;
    for (uint64_t i = 0; i < run->plan->threads; i++) {
        driver *each = run->drivers[i];
        pthread_join(each->thread, NULL);
        checksum += each->instance->checksum;
        free(each->latencies);
        free(each->instance);
        free(each);
    }
    pthread_barrier_destroy(&run->barrier);
    close(run->done_fd);
    free(run->shared);
    free(run->drivers);
    free(run);
    return checksum;
}
