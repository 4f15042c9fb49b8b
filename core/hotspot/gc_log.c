/* HotSpot's unified log. Analysers know only HotSpot's names, so each event goes under the nearest
 * one, and a line tagged gc,lull, which they pass over, gives its own. */
#include "hotspot/log_dialects.h"
#include <ctype.h>
#include <inttypes.h>
#include <lull/gc_log.h>
#include <lull/kit/heap.h>
#include <stdlib.h>
#include <string.h>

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

lull_gc_log_source lull_gc_log_source_of(const lull_heap *heap) {
    const lull_collector *collector = heap->collector;
    return (lull_gc_log_source){collector->name, collector->log_dialect,
                                lull_placement_read(heap).topology, lull_now_ns()};
}

lull_gc_log lull_gc_log_begin(const lull_heap *heap, FILE *out) {
    lull_gc_log_source source = lull_gc_log_source_of(heap);
    lull_gc_log log = lull_gc_log_begin_for(&source, out);
    log.heap = heap;
    return log;
}

lull_gc_log lull_gc_log_begin_for(const lull_gc_log_source *source, FILE *out) {
    const dialect *declared = lull_dialect_named(source->dialect);
    lull_gc_log log = {out, NULL, declared ? declared : lull_dialect_named(NULL),
                       source->origin_ns};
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

/* An event may come after the first of the next cycle. */
static uint64_t number_of_cycle(lull_gc_log *log, uint64_t cycle) {
    if (cycle > log->cycle) {
        log->cycle = cycle;
        log->cycle_numbers[cycle % 2] = log->next_number++;
    }
    return log->cycle_numbers[cycle % 2];
}

static void begin_cycle(lull_gc_log *log, uint64_t at_ns, uint64_t cycle) {
    if (cycle <= log->cycle) return;
    uint64_t number = number_of_cycle(log, cycle);
    if (!log->dialect->cycle) return;
    fprintf(numbered_line(log, at_ns, "gc", number), "%s\n", log->dialect->cycle);
    log->in_cycle = true;
    log->cycle_start_ns = at_ns;
}

static void end_cycle(lull_gc_log *log, uint64_t at_ns, uint64_t cycle) {
    if (!log->in_cycle || cycle != log->cycle) return;
    fprintf(numbered_line(log, at_ns, "gc", number_of_cycle(log, cycle)), "%s %.3fms\n",
            log->dialect->cycle, ms(at_ns - log->cycle_start_ns));
    log->in_cycle = false;
}

static double seconds_in(const lull_gc_log *log, uint64_t at_ns) {
    return ms(at_ns - log->origin_ns) / 1000;
}

static FILE *marking_line(lull_gc_log *log, uint64_t at_ns) {
    fputs(log->dialect->marking,
          numbered_line(log, at_ns, log->dialect->phase_tags, number_of_cycle(log, log->cycle)));
    return log->out;
}

static void begin_marking(lull_gc_log *log, uint64_t at_ns) {
    if (!log->dialect->marking || log->marking_start_ns) return;
    fprintf(marking_line(log, at_ns), " (%.3fs)\n", seconds_in(log, at_ns));
    log->marking_start_ns = at_ns;
}

static void end_marking(lull_gc_log *log, uint64_t at_ns) {
    if (!log->marking_start_ns) return;
    fprintf(marking_line(log, at_ns), " (%.3fs, %.3fs) %.3fms\n",
            seconds_in(log, log->marking_start_ns), seconds_in(log, at_ns),
            ms(lull_minus(at_ns, log->marking_start_ns)));
    log->marking_start_ns = 0;
}

/* CMS numbers a cycle as its first pause, whereas G1 gives it a number of its own. */
static void write_pause(lull_gc_log *log, const lull_event *event) {
    const lull_pause_details *pause = &event->pause;
    const char *name = lull_translate(log->dialect->pauses, event->kind);
    bool is_remark = strcmp(name, "Pause Remark") == 0, is_full = strcmp(event->kind, "full") == 0;
    bool of_cycle = !is_full && !strstr(name, "Young") && !strstr(name, "Full");
    uint64_t number =
        of_cycle && pause->cycle ? number_of_cycle(log, pause->cycle) : log->next_number++;
    uint64_t end = end_of(event), capacity = pause->heap_bytes;
    log->last_number = number;
    if (is_remark || is_full) end_marking(log, event->start_ns);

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

    if (is_full) end_cycle(log, end, pause->cycle);
    if (strcmp(event->kind, "initial-mark") == 0) begin_cycle(log, end, pause->cycle);
}

static void write_phase_start(lull_gc_log *log, const lull_event *phase) {
    const char *name = lull_translate(log->dialect->phases, phase->kind);
    begin_cycle(log, phase->start_ns, phase->concurrent.cycle);
    if (strcmp(phase->kind, "mark") == 0) begin_marking(log, phase->start_ns);
    if (name)
        fprintf(numbered_line(log, phase->start_ns, log->dialect->phase_tags,
                              number_of_cycle(log, phase->concurrent.cycle)),
                "%s\n", name);
}

static void write_phase_end(lull_gc_log *log, const lull_event *phase) {
    const char *name = lull_translate(log->dialect->phases, phase->kind);
    uint64_t number = number_of_cycle(log, phase->concurrent.cycle), end = end_of(phase);
    print_name(numbered_line(log, end, "gc,lull", number), phase->kind);
    fprintf(log->out, ", concurrent%s, %.3fms, %" PRIu64 "K->%" PRIu64 "K\n",
            phase->cause ? " and aborted" : "", ms(phase->duration_ns),
            phase->concurrent.used_before >> 10, phase->concurrent.used_after >> 10);
    if (!name) return;
    fprintf(numbered_line(log, end, log->dialect->phase_tags, number), "%s %.3fms\n", name,
            ms(phase->duration_ns));
    if (strcmp(phase->kind, "clear") == 0) end_cycle(log, end, phase->concurrent.cycle);
    if (!log->dialect->cycle)
        fprintf(numbered_line(log, end, "gc,cpu", number), "User=%.2fs Sys=0.00s Real=%.2fs\n",
                ms(phase->concurrent.leader_cpu_ns) / 1000, ms(phase->duration_ns) / 1000);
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

static bool ends_before(const lull_event *phase, const lull_event *event) {
    return end_of(phase) <= event->start_ns ||
           (event->type == LULL_EVENT_PAUSE && event->pause.cycle > phase->concurrent.cycle);
}

/* Two cycles may each have a phase open. `open` has the one that ends sooner first. */
void lull_gc_log_write(lull_gc_log *log, const lull_event *events, size_t count) {
    const lull_event *open[2] = {NULL, NULL};
    for (const lull_event *event = events; event < events + count; event++) {
        bool is_phase = event->type == LULL_EVENT_CONCURRENT;
        while (open[0] && (ends_before(open[0], event) || (is_phase && open[1]))) {
            write_phase_end(log, open[0]);
            open[0] = open[1];
            open[1] = NULL;
        }
        if (event->type == LULL_EVENT_PAUSE) write_pause(log, event);
        if (event->type == LULL_EVENT_AGES) write_ages(log, event);
        if (!is_phase) continue;
        write_phase_start(log, event);
        bool is_last = open[0] && end_of(open[0]) <= end_of(event);
        open[1] = is_last ? event : open[0];
        if (!is_last) open[0] = event;
    }
    for (size_t i = 0; i < 2 && open[i]; i++) write_phase_end(log, open[i]);
}
void lull_gc_log_end(lull_gc_log *log) {
    lull_gc_log_end_for(log, lull_stats_read(log->heap).events_dropped);
}

void lull_gc_log_end_for(lull_gc_log *log, uint64_t dropped) {
    if (dropped)
        fprintf(line(log, 0, "gc,lull"),
                "%" PRIu64 " events were dropped: this log is incomplete\n", dropped);
}
