/* HotSpot's unified log. Analysers know only HotSpot's names, so each event goes under the nearest
 * one, and a line tagged gc,lull, which they pass over, gives its own. */
#include "recording.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct translation {
    const char *kind, *name;
} translation;

/* Each table ends with the name for any other kind. A phase without a name is left out. */
typedef struct dialect {
    const char *collector, *young_pool, *old_pool;
    const char *phase_tags, *cycle;
    const translation *pauses, *phases;
} dialect;

#define TABLE(...) ((const translation[]){__VA_ARGS__})

static const dialect g1 = {
    "G1",
    NULL,
    NULL,
    "gc,marking",
    "Concurrent Cycle",
    TABLE({"mixed", "Pause Young (Mixed) (G1 Evacuation Pause)"},
          {"initial-mark", "Pause Young (Concurrent Start) (G1 Evacuation Pause)"},
          {"remark", "Pause Remark"}, {"cleanup", "Pause Cleanup"},
          {"full", "Pause Full (G1 Evacuation Pause)"},
          {NULL, "Pause Young (Normal) (G1 Evacuation Pause)"}),
    TABLE({"mark", "Concurrent Mark From Roots"}, {"rebuild", "Concurrent Rebuild Remembered Sets"},
          {"clear", "Concurrent Cleanup for Next Mark"}, {NULL, NULL})};

static const dialect cms = {
    "Concurrent Mark Sweep",
    "ParNew",
    "CMS",
    "gc",
    NULL,
    TABLE({"initial-mark", "Pause Initial Mark"}, {"remark", "Pause Remark"},
          {"full", "Pause Full (Allocation Failure)"}, {NULL, "Pause Young (Allocation Failure)"}),
    TABLE({"preclean", "Concurrent Preclean"}, {"sweep", "Concurrent Sweep"},
          {NULL, "Concurrent Mark"})};

static const dialect serial = {
    "Serial",
    "DefNew",
    "Tenured",
    "gc",
    NULL,
    TABLE({"young", "Pause Young (Allocation Failure)"}, {NULL, "Pause Full (Allocation Failure)"}),
    TABLE({NULL, NULL})};

static const char *translate(const translation *table, const char *kind) {
    while (table->kind && strcmp(table->kind, kind) != 0) table++;
    return table->name;
}

/* A batch may end inside a phase, but time in the log never runs backward. */
static FILE *line(recording *self, uint64_t at_ns, const char *tags) {
    if (at_ns > self->last_line_ns) self->last_line_ns = at_ns;
    uint64_t ms = (self->last_line_ns - self->origin_ns) / 1000000;
    fprintf(self->gc_log, "[%" PRIu64 ".%03" PRIu64 "s][info][%s] ", ms / 1000, ms % 1000, tags);
    return self->gc_log;
}

static FILE *numbered_line(recording *self, uint64_t at_ns, const char *tags, uint64_t number) {
    fprintf(line(self, at_ns, tags), "GC(%" PRIu64 ") ", number);
    return self->gc_log;
}

/* A plug-in's name must not be able to start a line of its own. */
static void print_name(FILE *out, const char *name) {
    for (; *name; name++) putc(isprint((unsigned char)*name) ? *name : '?', out);
}

static double ms(uint64_t ns) { return (double)ns / 1e6; }
static uint64_t end_of(const lull_event *event) { return event->start_ns + event->duration_ns; }

void gc_log_begin(recording *self) {
    const char *kinds = lull_collector_pause_kinds(self->plan->collector);
    self->dialect = &serial;
    if (strstr(kinds, "remark")) self->dialect = strstr(kinds, "mixed") ? &g1 : &cms;
    fprintf(line(self, self->origin_ns, "gc"), "Using %s\n", self->dialect->collector);
    fputs("lull " LULL_VERSION ", collector ", line(self, 0, "gc,lull"));
    print_name(self->gc_log, lull_collector_name(self->plan->collector));
    putc('\n', self->gc_log);
}

static void write_pools(recording *self, const lull_event *event, uint64_t number,
                        uint64_t capacity) {
    const lull_pause_details *pause = &event->pause;
    uint64_t young =
        pause->young_before > pause->young_after ? pause->young_before : pause->young_after;
    const struct {
        const char *name;
        uint64_t before, after, capacity;
    } pools[] = {{self->dialect->young_pool, pause->young_before, pause->young_after, young},
                 {self->dialect->old_pool, pause->used_before - pause->young_before,
                  pause->used_after - pause->young_after, capacity - young}};
    for (size_t i = 0; i < 2; i++)
        fprintf(numbered_line(self, end_of(event), "gc,heap", number),
                "%s: %" PRIu64 "K->%" PRIu64 "K(%" PRIu64 "K)\n", pools[i].name,
                pools[i].before >> 10, pools[i].after >> 10, pools[i].capacity >> 10);
}

static void write_cycle_line(recording *self, uint64_t at_ns, bool begins) {
    if (self->dialect->cycle && (begins || self->in_cycle)) {
        fputs(self->dialect->cycle, numbered_line(self, at_ns, "gc", self->cycle_number));
        if (!begins) fprintf(self->gc_log, " %.3fms", ms(at_ns - self->cycle_start_ns));
        putc('\n', self->gc_log);
    }
    self->in_cycle = begins;
    self->cycle_start_ns = at_ns;
}

static void write_pause(recording *self, const lull_event *event) {
    const lull_pause_details *pause = &event->pause;
    const char *name = translate(self->dialect->pauses, event->kind);
    bool starts_cycle = strcmp(event->kind, "initial-mark") == 0;
    bool of_cycle = strcmp(name, "Pause Remark") == 0 || strcmp(name, "Pause Cleanup") == 0;
    uint64_t number = of_cycle ? self->cycle_number : self->next_number++, end = end_of(event);
    uint64_t capacity = lull_stats_read(self->heap).capacity_bytes;

    fprintf(numbered_line(self, event->start_ns, "gc,start", number), "%s\n", name);
    print_name(numbered_line(self, end, "gc,lull", number), event->kind);
    fputs(", cause ", self->gc_log);
    print_name(self->gc_log, event->cause);
    fprintf(self->gc_log, ", safepoint %.3fms\n", ms(pause->safepoint_ns));
    if (self->dialect->young_pool && strchr(name, '(')) write_pools(self, event, number, capacity);
    fprintf(numbered_line(self, end, "gc", number),
            "%s %" PRIu64 "M->%" PRIu64 "M(%" PRIu64 "M) %.3fms\n", name, pause->used_before >> 20,
            pause->used_after >> 20, capacity >> 20, ms(event->duration_ns));
    fprintf(numbered_line(self, end, "gc,cpu", number), "User=%.2fs Sys=0.00s Real=%.2fs\n",
            ms(pause->cpu_ns) / 1000, ms(event->duration_ns) / 1000);

    if (strcmp(event->kind, "full") == 0) write_cycle_line(self, end, false);
    if (!starts_cycle) return;
    self->cycle_number = self->dialect->cycle ? self->next_number++ : number;
    write_cycle_line(self, end, true);
}

static void write_phase_line(recording *self, const lull_event *phase, bool begins) {
    const char *name = translate(self->dialect->phases, phase->kind);
    if (!name) return;
    fputs(name, numbered_line(self, begins ? phase->start_ns : end_of(phase),
                              self->dialect->phase_tags, self->cycle_number));
    if (!begins) fprintf(self->gc_log, " %.3fms", ms(phase->duration_ns));
    putc('\n', self->gc_log);
    if (begins) return;
    if (strcmp(phase->kind, "clear") == 0) write_cycle_line(self, end_of(phase), false);
    if (!self->dialect->cycle)
        fprintf(numbered_line(self, 0, "gc,cpu", self->cycle_number),
                "User=%.2fs Sys=0.00s Real=%.2fs\n", ms(phase->leader_cpu_ns) / 1000,
                ms(phase->duration_ns) / 1000);
}

void gc_log_write(recording *self, const event_list *batch) {
    const lull_event *open_phase = NULL;
    for (size_t i = 0; i < batch->count; i++) {
        const lull_event *event = &batch->events[i];
        if (open_phase && end_of(open_phase) <= event->start_ns) {
            write_phase_line(self, open_phase, false);
            open_phase = NULL;
        }
        if (event->type == LULL_EVENT_PAUSE) write_pause(self, event);
        if (event->type == LULL_EVENT_CONCURRENT) write_phase_line(self, open_phase = event, true);
    }
    if (open_phase) write_phase_line(self, open_phase, false);
}

void gc_log_end(recording *self, uint64_t dropped) {
    if (dropped)
        fprintf(line(self, 0, "gc,lull"),
                "%" PRIu64 " events were dropped: this log is incomplete\n", dropped);
}
