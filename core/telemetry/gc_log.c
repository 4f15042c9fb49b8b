/* HotSpot's unified log. Analysers know only HotSpot's names, so each event goes under the nearest
 * one, and a line tagged gc,lull, which they pass over, gives its own. */
#include <ctype.h>
#include <inttypes.h>
#include <lull/gc_log.h>
#include <lull/kit/heap.h>
#include <lull/kit/options.h>
#include <stdlib.h>
#include <string.h>

typedef struct translation {
    const char *kind, *name;
} translation;

/* Each table ends with the name for any other kind. A phase without a name is left out. */
typedef struct lull_dialect {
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

static const translation stopped_pauses[] = {{"young", "Pause Young (Allocation Failure)"},
                                             {NULL, "Pause Full (Allocation Failure)"}},
                         no_phases[] = {{NULL, NULL}};

static const dialect serial = {"Serial", "DefNew",       "Tenured", "gc",
                               NULL,     stopped_pauses, no_phases};
static const dialect parallel = {"Parallel", "PSYoungGen",   "ParOldGen", "gc",
                                 NULL,       stopped_pauses, no_phases};

static const char *translate(const translation *table, const char *kind) {
    while (table->kind && strcmp(table->kind, kind) != 0) table++;
    return table->name;
}

/* A batch may end inside a phase, but time in the log never runs backward. */
static FILE *line(lull_gc_log *log, uint64_t at_ns, const char *tags) {
    if (at_ns > log->last_line_ns) log->last_line_ns = at_ns;
    uint64_t ms = (log->last_line_ns - log->origin_ns) / 1000000;
    fprintf(log->out, "[%" PRIu64 ".%03" PRIu64 "s][info][%s] ", ms / 1000, ms % 1000, tags);
    return log->out;
}

static FILE *numbered_line(lull_gc_log *log, uint64_t at_ns, const char *tags, uint64_t number) {
    fprintf(line(log, at_ns, tags), "GC(%" PRIu64 ") ", number);
    return log->out;
}

/* A plug-in's name must not be able to start a line of its own. */
static void print_name(FILE *out, const char *name) {
    for (; *name; name++) putc(isprint((unsigned char)*name) ? *name : '?', out);
}

static double ms(uint64_t ns) { return (double)ns / 1e6; }
static uint64_t end_of(const lull_event *event) { return event->start_ns + event->duration_ns; }

static const dialect *dialect_of(const lull_gc_log_source *source) {
    if (lull_has_word(source->pause_kinds, "remark"))
        return lull_has_word(source->pause_kinds, "mixed") ? &g1 : &cms;
    return lull_has_word(source->hotspot_flags, "UseParallelGC") ? &parallel : &serial;
}

lull_gc_log_source lull_gc_log_source_of(const lull_heap *heap) {
    const lull_collector *collector = heap->collector;
    return (lull_gc_log_source){collector->name, collector->pause_kinds, collector->hotspot_flags,
                                lull_placement_read(heap).topology, lull_now_ns()};
}

lull_gc_log lull_gc_log_begin(const lull_heap *heap, FILE *out) {
    lull_gc_log_source source = lull_gc_log_source_of(heap);
    lull_gc_log log = lull_gc_log_begin_for(&source, out);
    log.heap = heap;
    return log;
}

lull_gc_log lull_gc_log_begin_for(const lull_gc_log_source *source, FILE *out) {
    lull_gc_log log = {out, NULL, dialect_of(source), source->origin_ns};
    fprintf(line(&log, log.origin_ns, "gc"), "Using %s\n", log.dialect->collector);
    fputs("lull " LULL_VERSION ", collector ", line(&log, 0, "gc,lull"));
    print_name(out, source->collector);
    putc('\n', out);
    if (source->topology) {
        fputs("simulated machine: ", line(&log, 0, "gc,lull"));
        print_name(out, source->topology);
        putc('\n', out);
    }
    return log;
}

static void write_pools(lull_gc_log *log, const lull_event *event, uint64_t number,
                        uint64_t capacity) {
    const lull_pause_details *pause = &event->pause;
    uint64_t young =
        pause->young_before > pause->young_after ? pause->young_before : pause->young_after;
    const struct {
        const char *name;
        uint64_t before, after, capacity;
    } pools[] = {{log->dialect->young_pool, pause->young_before, pause->young_after, young},
                 {log->dialect->old_pool, pause->used_before - pause->young_before,
                  pause->used_after - pause->young_after, capacity - young}};
    for (size_t i = 0; i < 2; i++)
        fprintf(numbered_line(log, end_of(event), "gc,heap", number),
                "%s: %" PRIu64 "K->%" PRIu64 "K(%" PRIu64 "K)\n", pools[i].name,
                pools[i].before >> 10, pools[i].after >> 10, pools[i].capacity >> 10);
}

static void write_cycle_line(lull_gc_log *log, uint64_t at_ns, bool begins) {
    if (log->dialect->cycle && (begins || log->in_cycle)) {
        fputs(log->dialect->cycle, numbered_line(log, at_ns, "gc", log->cycle_number));
        if (!begins) fprintf(log->out, " %.3fms", ms(at_ns - log->cycle_start_ns));
        putc('\n', log->out);
    }
    log->in_cycle = begins;
    log->cycle_start_ns = at_ns;
}

static void write_pause(lull_gc_log *log, const lull_event *event) {
    const lull_pause_details *pause = &event->pause;
    const char *name = translate(log->dialect->pauses, event->kind);
    bool starts_cycle = strcmp(event->kind, "initial-mark") == 0;
    bool of_cycle = strcmp(name, "Pause Remark") == 0 || strcmp(name, "Pause Cleanup") == 0;
    uint64_t number = of_cycle ? log->cycle_number : log->next_number++, end = end_of(event);
    uint64_t capacity = pause->heap_bytes;
    log->last_number = number;

    fprintf(numbered_line(log, event->start_ns, "gc,start", number), "%s\n", name);
    print_name(numbered_line(log, end, "gc,lull", number), event->kind);
    fputs(", cause ", log->out);
    print_name(log->out, event->cause);
    fprintf(log->out, ", safepoint %.3fms\n", ms(pause->safepoint_ns));
    if (log->dialect->young_pool && strchr(name, '(')) write_pools(log, event, number, capacity);
    fprintf(numbered_line(log, end, "gc", number),
            "%s %" PRIu64 "M->%" PRIu64 "M(%" PRIu64 "M) %.3fms\n", name, pause->used_before >> 20,
            pause->used_after >> 20, capacity >> 20, ms(event->duration_ns));
    fprintf(numbered_line(log, end, "gc,cpu", number), "User=%.2fs Sys=0.00s Real=%.2fs\n",
            ms(pause->cpu_ns) / 1000, ms(event->duration_ns) / 1000);

    if (strcmp(event->kind, "full") == 0) write_cycle_line(log, end, false);
    if (!starts_cycle) return;
    log->cycle_number = log->dialect->cycle ? log->next_number++ : number;
    write_cycle_line(log, end, true);
}

static void write_phase_line(lull_gc_log *log, const lull_event *phase, bool begins) {
    const char *name = translate(log->dialect->phases, phase->kind);
    if (!name) return;
    fputs(name, numbered_line(log, begins ? phase->start_ns : end_of(phase),
                              log->dialect->phase_tags, log->cycle_number));
    if (!begins) fprintf(log->out, " %.3fms", ms(phase->duration_ns));
    putc('\n', log->out);
    if (begins) return;
    if (strcmp(phase->kind, "clear") == 0) write_cycle_line(log, end_of(phase), false);
    if (!log->dialect->cycle)
        fprintf(numbered_line(log, 0, "gc,cpu", log->cycle_number),
                "User=%.2fs Sys=0.00s Real=%.2fs\n", ms(phase->leader_cpu_ns) / 1000,
                ms(phase->duration_ns) / 1000);
}

static void write_ages(lull_gc_log *log, const lull_event *event) {
    const lull_age_details *ages = &event->ages;
    uint64_t number = log->last_number, end = end_of(event), total = 0;
    fprintf(numbered_line(log, end, "gc,age", number),
            "Desired survivor size %" PRIu64 " bytes, new threshold %" PRIu32
            " (max threshold %" PRIu32 ")\n",
            ages->desired_survivor_bytes, ages->threshold, ages->max_age);
    for (unsigned age = 1; age <= LULL_MAX_AGE; age++)
        if (ages->bytes_by_age[age])
            fprintf(numbered_line(log, end, "gc,age", number),
                    "- age %3u: %10" PRIu64 " bytes, %10" PRIu64 " total\n", age,
                    ages->bytes_by_age[age], total += ages->bytes_by_age[age]);
    for (lull_promotion reason = 0; reason < LULL_PROMOTIONS; reason++)
        if (ages->promoted_bytes[reason])
            fprintf(numbered_line(log, end, "gc,lull", number), "%s %" PRIu64 "\n",
                    lull_promotion_counter(reason), ages->promoted_bytes[reason]);
}

void lull_gc_log_write(lull_gc_log *log, const lull_event *events, size_t count) {
    const lull_event *open_phase = NULL;
    for (const lull_event *event = events; event < events + count; event++) {
        if (open_phase && end_of(open_phase) <= event->start_ns) {
            write_phase_line(log, open_phase, false);
            open_phase = NULL;
        }
        if (event->type == LULL_EVENT_PAUSE) write_pause(log, event);
        if (event->type == LULL_EVENT_AGES) write_ages(log, event);
        if (event->type == LULL_EVENT_CONCURRENT) write_phase_line(log, open_phase = event, true);
    }
    if (open_phase) write_phase_line(log, open_phase, false);
}

void lull_gc_log_end(lull_gc_log *log) {
    lull_gc_log_end_for(log, lull_stats_read(log->heap).events_dropped);
}

void lull_gc_log_end_for(lull_gc_log *log, uint64_t dropped) {
    if (dropped)
        fprintf(line(log, 0, "gc,lull"),
                "%" PRIu64 " events were dropped: this log is incomplete\n", dropped);
}
