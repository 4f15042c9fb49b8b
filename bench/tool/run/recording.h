/* The files that --gc-log and --trace write. They cover the whole run.
 *
 * Events are only copied as they come, and written in large batches or at the end, so that no
 * formatting or writing competes with the collector for a core. */
#ifndef LULL_TOOL_RECORDING_H
#define LULL_TOOL_RECORDING_H

#include "plan.h"
#include "tool/measure/event_list.h"
#include <lull/gc_log.h>

enum { MUTATORS_SEEN = 4096 };

typedef struct recording {
    const run_plan *plan;
    bool has_begun;
    uint64_t origin_ns;
    event_list pending;

    lull_gc_log gc_log;

    FILE *trace;
    struct known_name *names;
    uint32_t *threads;
    size_t thread_count;
} recording;

/* Dies if a file cannot be created. */
recording recording_open(const run_plan *plan);

/* Before the first event. */
void recording_begin(recording *self, const lull_gc_log_source *source);
void recording_add(recording *self, const lull_event *event);

/* Gives a track to each mutator that is attached now. */
void recording_meet_mutators(recording *self, lull_heap *heap);

/* Returns false if a file could not be written. */
bool recording_close(recording *self, uint64_t dropped, lull_error *error);

/* The events come sorted by their start. */
void trace_begin(recording *self, const lull_gc_log_source *source);
void trace_name_thread(recording *self, uint32_t thread, const char *role);
void trace_write(recording *self, const event_list *batch);
void trace_end(recording *self, uint64_t dropped);

#endif
