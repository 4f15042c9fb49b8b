/* lull run, for a program: launch it, drain what it reports, and print the usual result. */
#include "requests.h"
#include "tool/result/result.h"
#include "tool/run/recording.h"
#include "verdict.h"
#include <unistd.h>

typedef struct observer {
    const program_plan *plan;
    stream_reader reader;
    process child;
    recording files;
    run_result result; /* It has no events until the program has described a heap. */
} observer;

static GStrv environment_for(const observer *self, const shared_file *requests) {
    GStrv all = g_get_environ();
    all = g_environ_setenv(all, LULL_STREAM_VARIABLE, self->reader.address, true);
    all = g_environ_setenv(all, "LULL_OPTIONS", self->plan->run.heap_options, true);
    all = g_environ_setenv(all, "LULL_REQUESTS", requests->path, true);
    const char *parameters = self->plan->ocamlrunparam;
    return parameters ? g_environ_setenv(all, "OCAMLRUNPARAM", parameters, true) : all;
}

static uint64_t pause_target_in(const json_t *options) {
    const lull_option *option = lull_option_find(lull_heap_options(), "pause-target");
    uint64_t ns = 0;
    lull_option_parse(option, text_at(options, option->name), &ns, NULL);
    return ns;
}

static void begin(observer *self) {
    const program_plan *plan = self->plan;
    stream_reader *reader = &self->reader;
    const lull_stream_description *heap = &reader->stream->description;
    run_result *result = &self->result;
    result->collector = stream_name(reader, heap->collector);
    result->options = stream_options(reader);
    json_object_update(result->options, plan->options);
    if (is_stock(plan->run.collector_text) && !plan->ocamlrunparam && g_getenv("OCAMLRUNPARAM")) {
        g_autofree char *inherited = g_utf8_make_valid(g_getenv("OCAMLRUNPARAM"), -1);
        set_text(result->options, "ocamlrunparam", inherited);
    }
    result->events = timeline_for(result, pause_target_in(result->options));
    recording_begin(&self->files, &(lull_gc_log_source){
                                      result->collector, stream_text(reader, heap->log_dialect),
                                      stream_text(reader, heap->topology), self->child.began_ns});
    if (heap->warning) fprintf(stderr, "lull: %s\n", stream_name(reader, heap->warning));
}

static void add_event(observer *self, const lull_event *event) {
    recording_add(&self->files, event);
    timeline_add(self->result.events, event);
}

static void drain_events(observer *self) {
    if (!self->result.events && stream_has_description(&self->reader)) begin(self);
    for (lull_event event; self->result.events && stream_next(&self->reader, &event);)
        add_event(self, &event);
}

static void follow_to_the_end(observer *self) {
    while (process_watch(&self->child)) drain_events(self);
    cpu_totals machine = cpu_totals_read();
    drain_events(self);
    lull_event last;
    if (self->result.events && stream_draft(&self->reader, &last)) add_event(self, &last);

    const process *child = &self->child;
    run_result *result = &self->result;
    result->interrupted = child->interruption;
    result->checksum = self->plan->digests_output ? child->checksum : (uint64_t)child->exit_status;
    result->from.wall_ns = child->began_ns;
    result->to = stream_totals(&self->reader);
    stream_profile(&self->reader, &result->profile);
    result->to.wall_ns = child->ended_ns;
    result->to.cpu_ns = child->cpu_ns;
    result->to.machine = machine;
    result->peak_live_bytes = result->to.stats.peak_live_bytes;
}

static int report(observer *self, const shared_file *requests) {
    const process *child = &self->child;
    const lull_stream *stream = self->reader.stream;
    run_result *result = &self->result;
    g_autofree char *file = g_filename_display_basename(*self->plan->words);
    result->workload = self->plan->member ? self->plan->member->name : file;
    result->program = &(program_facts){
        self->plan->words, child->exit_status,    child->output_bytes,     child->max_rss_bytes,
        stream->heaps,     stream->foreign_heaps, !stream->unsettled_heaps};
    if (!result->interrupted) requests_read(requests->fd, result);
    losses_settle(result->events->lost);
    result->steps = MAX(result->latencies.count, 1);
    int status = warn_of_gaps(child, stream);
    if (child->echo == stdout && child->output_bytes) putchar('\n');
    (result->plan->json ? print_json : print_summary)(result);
    result->program = NULL;
    result->workload = NULL;
    return status;
}

int run_program(int argc, char **argv, char **ignored_flags) {
    g_auto(program_plan) plan = program_plan_from_arguments(argc, argv);
    observer self = {
        &plan, stream_reader_new(plan.event_capacity), .files = recording_open(&plan.run),
        .result = {&plan.run, .measured = STAGE_TIMED, .ignored_flags = ignored_flags}};
    shared_file requests = shared_file_new("lull-requests", 0);
    g_auto(GStrv) environment = environment_for(&self, &requests);
    FILE *echo = plan.run.json ? stderr : stdout;
    self.result.from.machine = cpu_totals_read();
    self.child = process_start(plan.path, plan.words, environment, plan.shows_output ? echo : NULL);
    follow_to_the_end(&self);

    /* A log is never more wanted than after a failure. */
    lull_error error;
    bool recorded = recording_close(&self.files, self.result.to.stats.events_dropped, &error);
    quit_unless_measured(&plan, &self.child, &self.reader);
    int status = report(&self, &requests);
    if (!recorded) quit(EXIT_SYSTEM, "%s", error.message);

    timeline_free(self.result.events);
    json_decref(self.result.options);
    stream_reader_clear(&self.reader);
    close(requests.fd);
    return status;
}
