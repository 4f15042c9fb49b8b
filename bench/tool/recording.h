/* The files that --gc-log and --trace write. They cover the whole run.
 *
 * Events are only copied as they come, and written in large batches or at the end, so that no
 * formatting or writing competes with the collector for a core. */
#ifndef LULL_TOOL_RECORDING_H
#define LULL_TOOL_RECORDING_H

#include "event_list.h"
#include "plan.h"
#include <stdio.h>

typedef struct recording {
    const run_plan *plan;
    lull_heap *heap;
    uint64_t origin_ns;
    event_list pending;

    FILE *gc_log;
    const struct dialect *dialect;
    uint64_t next_number, cycle_number, cycle_start_ns, last_line_ns;
    bool in_cycle;

    FILE *trace;
    struct known_name *names;
    uint32_t *threads;
    size_t thread_count;
} recording;

/* Dies if a file cannot be created. */
recording recording_open(const run_plan *plan, lull_heap *heap);
void recording_add(recording *self, const lull_event *event);

/* Gives a track to each mutator that is attached now. */
void recording_meet_mutators(recording *self);

/* Returns false if a file could not be written. */
bool recording_close(recording *self, lull_error *error);

/* The two formats. The events come sorted by their start. */
void gc_log_begin(recording *self);
void gc_log_write(recording *self, const event_list *batch);
void gc_log_end(recording *self, uint64_t dropped);

void trace_begin(recording *self);
void trace_name_thread(recording *self, uint32_t thread, const char *role);
void trace_write(recording *self, const event_list *batch);
void trace_end(recording *self, uint64_t dropped);

#endif
