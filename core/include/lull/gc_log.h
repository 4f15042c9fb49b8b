/* Writes events as a log in HotSpot's unified format. */
#ifndef LULL_GC_LOG_H
#define LULL_GC_LOG_H

#include <lull/telemetry.h>
#include <stdio.h>

LULL_BEGIN_DECLS

/* For one thread at a time. Its members are the writer's. */
typedef struct lull_gc_log {
    FILE *out;
    const lull_heap *heap;
    const struct lull_dialect *dialect;
    uint64_t origin_ns, last_line_ns, last_number, next_number;
    uint64_t cycle, cycle_numbers[2], cycle_start_ns, marking_start_ns;
    bool in_cycle;
} lull_gc_log;

/* Writes the heading. Times count from now. */
lull_gc_log lull_gc_log_begin(const lull_heap *heap, FILE *out);

/* Sort the events by their start, and a concurrent phase's lines enclose the pauses within it. */
void lull_gc_log_write(lull_gc_log *log, const lull_event *events, size_t count);

/* Says so if the heap has dropped events. */
void lull_gc_log_end(lull_gc_log *log);

/* What a log needs to know of a heap. Any text but the first may be NULL. */
typedef struct lull_gc_log_source {
    const char *collector, *dialect, *topology;
    uint64_t origin_ns;
} lull_gc_log_source;

/* For a log that is written away from its heap, as in another process. */
lull_gc_log_source lull_gc_log_source_of(const lull_heap *heap);
lull_gc_log lull_gc_log_begin_for(const lull_gc_log_source *source, FILE *out);
void lull_gc_log_end_for(lull_gc_log *log, uint64_t dropped);

LULL_END_DECLS

#endif
