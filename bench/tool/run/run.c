/* lull run. The main thread only watches: it drains events, shows progress and takes signals. */
#include "recording.h"
#include "tool/arguments/jvm_line.h"
#include "tool/program/plan.h"
#include "tool/result/result.h"
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* Each wake-up can displace a mutator for a moment, so they are rare. */
enum { TICK_MS = 100, EVENT_BATCH = 64 };
/* After a signal, how long the threads get to reach the end of their step. */
enum { GRACE_TICKS = 20 };

enum { HOLDUP_TICKS = 5, HOLDUP_NS = 1000000000 };

typedef struct watcher {
    runner *run;
    run_result *result;
    timeline *untimed; /* Shown only if the run is interrupted before its timed part. */
    bool on_terminal;
    recording files;
    pthread_mutex_t lock; /* Over the events, against a thread that is dying. */
    uint64_t ticks, reported_ns;
} watcher;

static uint64_t heap_option(const lull_heap *heap, const char *name) {
    return lull_heap_option(heap, lull_option_find(lull_heap_options(), name));
}

static void corrupted(const lull_error *error, void *context) {
    (void)context;
    lull_error said;
    lull_fail(&said, LULL_CORRUPT, "the heap is corrupt: %s", error->message);
    die(&said);
}

/* An event that touches the timed part counts whole. */
static void drain_events(watcher *self) {
    const runner *run = self->run;
    lull_event events[EVENT_BATCH];
    pthread_mutex_lock(&self->lock);
    recording_meet_mutators(&self->files, run->heap);
    for (size_t count; (count = lull_events_read(run->heap, events, EVENT_BATCH));) {
        stage now = runner_stage(run);
        for (const lull_event *event = events; event < events + count; event++) {
            recording_add(&self->files, event);
            if (now < STAGE_TIMED ||
                event->start_ns + event->duration_ns < run->began[STAGE_TIMED].wall_ns)
                timeline_add(self->untimed, event);
            else if (now == STAGE_TIMED || event->start_ns < run->began[STAGE_FINISH].wall_ns)
                timeline_add(self->result->events, event);
        }
    }
    pthread_mutex_unlock(&self->lock);
}

static bool close_recording(watcher *self, lull_error *error) {
    return recording_close(&self->files, lull_stats_read(self->result->heap).events_dropped, error);
}

/* A log is never more wanted than after a failure. The lock is recursive, and is kept. */
static void save_recording(void *context) {
    watcher *self = context;
    pthread_mutex_lock(&self->lock);
    for (lull_event event; lull_events_read(self->result->heap, &event, 1);)
        recording_add(&self->files, &event);
    close_recording(self, NULL);
}

static void show_progress(const watcher *self) {
    const run_plan *plan = self->run->plan;
    stage now = runner_stage(self->run);
    uint64_t steps = now == STAGE_WARM_UP ? plan->warmup : now == STAGE_TIMED ? plan->ops : 0;
    const histogram *pauses =
        &(now < STAGE_TIMED ? self->untimed : self->result->events)->pauses.times;
    fprintf(stderr, "\r\033[K%s", stage_names[now]);
    if (steps)
        fprintf(stderr, " %3.0f%%",
                100 * (double)runner_steps(self->run) / (double)(steps * plan->threads));
    fprintf(stderr, ", %" PRIu64 " pauses, longest %s, %s in use", pauses->count,
            lull_format_time(pauses->max).text,
            lull_format_size(lull_stats_read(self->run->heap).used_bytes).text);
}

/* After a second, and again each time that the wait has doubled. */
static void report_holdup(watcher *self) {
    static lull_mutator_info infos[MUTATORS_SEEN];
    size_t count = lull_mutators_read(self->run->heap, infos, MUTATORS_SEEN);
    lull_mutator_info worst = {0};
    for (size_t i = 0; i < count && i < MUTATORS_SEEN; i++)
        if (infos[i].awaited_ns > worst.awaited_ns) worst = infos[i];
    if (worst.awaited_ns < HOLDUP_NS) self->reported_ns = 0;
    if (worst.awaited_ns < HOLDUP_NS || worst.awaited_ns < 2 * self->reported_ns) return;
    self->reported_ns = worst.awaited_ns;
    fprintf(
        stderr,
        "%slull: thread %" PRIu32 " has held up a safepoint for %s: it neither polls nor blocks\n",
        self->on_terminal ? "\r\033[K" : "", worst.thread, lull_format_time(worst.awaited_ns).text);
}

/* Returns the signal that came, or 0 when the run is done. */
static int watch(watcher *self, int signal_fd) {
    struct pollfd sources[] = {{signal_fd, POLLIN}, {self->run->done_fd, POLLIN}};
    struct signalfd_siginfo signal = {0};
    while (!sources[1].revents && !signal.ssi_signo) {
        if (poll(sources, 2, TICK_MS) > 0 && !sources[1].revents &&
            read(signal_fd, &signal, sizeof signal) < 0)
            signal.ssi_signo = SIGINT;
        drain_events(self);
        timeline_sample_heap(self->result->events, lull_now_ns(),
                             lull_stats_read(self->run->heap).used_bytes);
        if (++self->ticks % HOLDUP_TICKS == 0) report_holdup(self);
        if (self->on_terminal) show_progress(self);
    }
    if (self->on_terminal) fputs("\r\033[K", stderr);
    return (int)signal.ssi_signo;
}

static void measure(watcher *self, bool timed) {
    const runner *run = self->run;
    run_result *result = self->result;
    stage now = runner_stage(run);
    bool ended = timed && now >= STAGE_FINISH;
    result->measured = timed ? STAGE_TIMED : now;
    result->from = run->began[timed ? STAGE_TIMED : STAGE_SET_UP];
    result->to = ended ? run->began[STAGE_FINISH] : snapshot_take(run->heap);
    result->steps = runner_steps(run);
    result->peak_live_bytes = lull_stats_read(run->heap).peak_live_bytes;
    if (ended)
        result->profile = run->profile;
    else
        lull_profile_read(run->heap, &result->profile);
    if (ended) result->loads = run->loads;
    if (ended) runner_add_latencies(run, &result->latencies);
    drain_events(self);
    if (!timed) result->events = self->untimed;
    timeline_sample_heap(result->events, result->from.wall_ns, result->from.stats.used_bytes);
    timeline_sample_heap(result->events, result->to.wall_ns, result->to.stats.used_bytes);
    losses_settle(result->events->lost);
    if (!result->latencies.count) return;
    result->planned_s = (double)result->steps / (double)(run->plan->threads * result->rate);
    result->taken_s = (double)MEASURED(result, wall_ns) / 1e9;
}

static void report(watcher *self) {
    lull_error error;
    pthread_mutex_lock(&self->lock);
    bool recorded = close_recording(self, &error);
    pthread_mutex_unlock(&self->lock);
    (self->result->plan->json ? print_json : print_summary)(self->result);
    if (recorded) return;
    fflush(stdout);
    die(&error);
}

/* The threads are left running: they may be far from the end of their set-up. */
static _Noreturn void report_interruption(watcher *self, int signal) {
    bool timed = runner_stage(self->run) >= STAGE_TIMED;
    if (timed) runner_stop(self->run);
    for (int tick = 0; timed && tick < GRACE_TICKS && runner_stage(self->run) < STAGE_FINISH;
         tick++)
        poll(NULL, 0, TICK_MS);
    self->result->interrupted = true;
    measure(self, timed);
    report(self);
    fflush(stdout);
    _exit(EXIT_BY_SIGNAL + signal);
}

/* Threads inherit the mask, so this comes before any is started. */
static int take_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    int fd = signalfd(-1, &signals, SFD_CLOEXEC);
    if (fd < 0) die(&(lull_error){LULL_SYSTEM, "cannot create a signalfd"});
    return fd;
}

static int run_workload(int argc, char **argv, char **ignored_flags) {
    run_plan plan = plan_from_arguments(argc, argv);
    lull_error error;
    lull_heap *heap = lull_heap_create(plan.collector, plan.heap_options, &error);
    if (!heap) die(&error);
    if (lull_heap_warning(heap)) fprintf(stderr, "lull: %s\n", lull_heap_warning(heap));
    lull_on_corruption(heap, corrupted, NULL);

    int signal_fd = take_signals();
    uint64_t target_ns = heap_option(heap, "pause-target");
    run_result result = {&plan,
                         heap,
                         .workload = plan.workload->name,
                         .collector = lull_collector_name(plan.collector),
                         .options = plan_in_force(&plan, heap),
                         .rate = plan.rate,
                         .ignored_flags = ignored_flags};
    result.events = timeline_for(&result, target_ns);
    watcher self = {NULL,
                    &result,
                    timeline_new(target_ns),
                    isatty(STDERR_FILENO) && !plan.script,
                    recording_open(&plan),
                    PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    self.untimed->keeps_regions = false;
    lull_gc_log_source source = lull_gc_log_source_of(heap);
    recording_begin(&self.files, &source);
    before_dying(save_recording, &self);
    self.run = runner_start(&plan, heap);
    int signal = watch(&self, signal_fd);
    if (signal) report_interruption(&self, signal);
    measure(&self, true);
    result.found = self.run->found;
    result.checksum = runner_join(self.run);
    report(&self);
    before_dying(NULL, NULL);

    findings_free(&result.found);
    json_decref(result.options);
    timeline_free(result.events);
    timeline_free(self.untimed);
    lull_heap_destroy(heap, NULL);
    free(plan.heap_options);
    free(plan.settings);
    close(signal_fd);
    return 0;
}

int command_run(int argc, char **argv) {
    g_auto(jvm_line) line = jvm_line_translate(argv);
    jvm_line_warn(&line);
    argc = (int)g_strv_length(line.words);
    /* Parsing replaces and reorders the words. */
    g_autofree char **words = g_memdup2(line.words, ((size_t)argc + 1) * sizeof *words);
    return (names_a_program(argc, words) ? run_program : run_workload)(argc, words, line.ignored);
}
