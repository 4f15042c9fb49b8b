/* The Trace Event format, which Perfetto reads: a track for each thread, and one for the pauses. */
#include "recording.h"
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

/* No thread has this id. */
enum { PAUSE_TRACK = 0x7ffffff0 };

typedef struct known_name {
    struct known_name *next;
    const char *name;
    char *quoted;
} known_name;

/* Names are string constants, so each is escaped only once. */
static const char *quoted(recording *self, const char *name) {
    for (const known_name *known = self->names; known; known = known->next)
        if (known->name == name) return known->quoted;
    json_t *text = json_string(name);
    known_name *fresh = must_allocate(sizeof *fresh);
    *fresh = (known_name){self->names, name,
                          text ? must_have(json_dumps(text, JSON_ENCODE_ANY)) : text_of("\"?\"")};
    json_decref(text);
    self->names = fresh;
    return fresh->quoted;
}

/* Leaves the record open. */
static void begin_record(recording *self, char type, const char *name, uint32_t thread,
                         uint64_t at_ns) {
    uint64_t ns = at_ns - self->origin_ns;
    fprintf(self->trace,
            ",\n{\"ph\":\"%c\",\"name\":%s,\"pid\":1,\"tid\":%" PRIu32 ",\"ts\":%" PRIu64
            ".%03" PRIu64,
            type, quoted(self, name), thread, ns / 1000, ns % 1000);
}

static void begin_slice(recording *self, const char *name, uint32_t thread, uint64_t at_ns,
                        uint64_t ns) {
    begin_record(self, 'X', name, thread, at_ns);
    fprintf(self->trace, ",\"dur\":%" PRIu64 ".%03" PRIu64, ns / 1000, ns % 1000);
}

static void write_slice(recording *self, const char *name, uint32_t thread, uint64_t at_ns,
                        uint64_t ns) {
    begin_slice(self, name, thread, at_ns, ns);
    putc('}', self->trace);
}

void trace_begin(recording *self, const lull_gc_log_source *source) {
    fprintf(self->trace,
            "[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":%s}}",
            quoted(self, source->collector));
    bool simulated = source->topology;
    if (simulated)
        fputs(",\n{\"ph\":\"M\",\"name\":\"process_labels\",\"pid\":1,"
              "\"args\":{\"labels\":\"simulated\"}}",
              self->trace);
    trace_name_thread(self, PAUSE_TRACK, simulated ? "pauses (simulated)" : "pauses");
}

void trace_name_thread(recording *self, uint32_t thread, const char *role) {
    /* From the newest, since a thread that is still running is a recent one. */
    for (size_t i = self->thread_count; i-- > 0;)
        if (self->threads[i] == thread) return;
    if (!(self->thread_count & (self->thread_count + 1)))
        self->threads =
            must_have(reallocarray(self->threads, 2 * self->thread_count + 1, sizeof thread));
    self->threads[self->thread_count++] = thread;
    begin_record(self, 'M', "thread_name", thread, self->origin_ns);
    fprintf(self->trace, ",\"args\":{\"name\":\"%s\"}}", role);
}

/* Its phases are laid end to end, though one may have run in several pieces. */
static void write_pause(recording *self, const lull_event *event) {
    const lull_pause_details *pause = &event->pause;
    trace_name_thread(self, event->thread, pause->led_by_mutator ? "mutator" : "cycle");
    write_slice(self, event->kind, event->thread, event->start_ns, event->duration_ns);
    begin_slice(self, event->kind, PAUSE_TRACK, event->start_ns, event->duration_ns);
    fprintf(self->trace,
            ",\"args\":{\"cause\":%s,\"predicted_ns\":%" PRIu64 ",\"cpu_ns\":%" PRIu64 "}}",
            quoted(self, event->cause), pause->predicted_ns, pause->cpu_ns);
    write_slice(self, "safepoint", PAUSE_TRACK, event->start_ns, pause->safepoint_ns);
    uint64_t at_ns = event->start_ns + pause->safepoint_ns;
    for (const lull_phase *phase = pause->phases; phase < pause->phases + pause->phase_count;
         at_ns += phase++->ns)
        write_slice(self, phase->name, PAUSE_TRACK, at_ns, phase->ns);
    for (int after = 0; after < 2; after++) {
        begin_record(self, 'C', "heap", PAUSE_TRACK, after ? at_ns : event->start_ns);
        fprintf(self->trace, ",\"args\":{\"used\":%" PRIu64 "}}",
                after ? pause->used_after : pause->used_before);
    }
}

void trace_write(recording *self, const event_list *batch) {
    static const char *const roles[LULL_EVENT_TYPES] = {[LULL_EVENT_STALL] = "mutator",
                                                        [LULL_EVENT_CONCURRENT] = "cycle",
                                                        [LULL_EVENT_WORKER] = "worker"};
    for (size_t i = 0; i < batch->count; i++) {
        const lull_event *event = &batch->events[i];
        if (event->type == LULL_EVENT_PAUSE) write_pause(self, event);
        if (!roles[event->type]) continue;
        trace_name_thread(self, event->thread, roles[event->type]);
        write_slice(self, event->kind, event->thread, event->start_ns, event->duration_ns);
    }
}

void trace_end(recording *self, uint64_t dropped) {
    if (dropped) {
        begin_record(self, 'i', "events were dropped: this trace is incomplete", PAUSE_TRACK,
                     self->origin_ns);
        fprintf(self->trace, ",\"s\":\"g\",\"args\":{\"count\":%" PRIu64 "}}", dropped);
    }
    fputs("]\n", self->trace);
    for (known_name *next; self->names; self->names = next) {
        next = self->names->next;
        free(self->names->quoted);
        free(self->names);
    }
    free(self->threads);
}
