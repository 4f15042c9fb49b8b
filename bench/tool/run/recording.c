#include "recording.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { BATCH_EVENTS = 32768 };

static FILE *create(const char *path, const char *option) {
    FILE *file = path ? fopen(path, "we") : NULL;
    if (file || !path) return file;
    lull_error error;
    lull_fail(&error, LULL_INVALID, "%s: cannot write '%.200s': %s", option, path, strerror(errno));
    die(&error);
}

static bool same_file(FILE *a, FILE *b) {
    struct stat first, second;
    return a && b && !fstat(fileno(a), &first) && !fstat(fileno(b), &second) &&
           S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

recording recording_open(const run_plan *plan) {
    FILE *gc_log = create(plan->gc_log_path, "gc-log");
    recording self = {plan, .gc_log.out = gc_log, .trace = create(plan->trace_path, "trace")};
    if (same_file(gc_log, self.trace))
        die(&(lull_error){LULL_INVALID, "gc-log and trace name the same file"});
    return self;
}

void recording_begin(recording *self, const lull_gc_log_source *source) {
    self->has_begun = true;
    self->origin_ns = source->origin_ns;
    if (self->gc_log.out) self->gc_log = lull_gc_log_begin_for(source, self->gc_log.out);
    if (self->trace) trace_begin(self, source);
}

static void write_pending(recording *self) {
    event_list_sort(&self->pending);
    if (self->gc_log.out && self->pending.count)
        lull_gc_log_write(&self->gc_log, self->pending.events, self->pending.count);
    if (self->trace) trace_write(self, &self->pending);
    self->pending.count = 0;
}

void recording_add(recording *self, const lull_event *event) {
    if (!self->gc_log.out && !self->trace) return;
    event_list_add(&self->pending, event);
    if (self->pending.count == BATCH_EVENTS) write_pending(self);
}

void recording_meet_mutators(recording *self, lull_heap *heap) {
    static lull_mutator_info infos[MUTATORS_SEEN];
    size_t count = self->trace ? lull_mutators_read(heap, infos, MUTATORS_SEEN) : 0;
    for (size_t i = 0; i < count && i < MUTATORS_SEEN; i++)
        trace_name_thread(self, infos[i].thread, "mutator");
}

static bool close_file(FILE *file, const char *path, lull_error *error) {
    if (!file) return true;
    bool written = !ferror(file);
    return (fclose(file) == 0 && written) ||
           lull_fail(error, LULL_SYSTEM, "cannot write '%.200s': %s", path, strerror(errno));
}

bool recording_close(recording *self, uint64_t dropped, lull_error *error) {
    write_pending(self);
    if (self->has_begun && self->gc_log.out) lull_gc_log_end_for(&self->gc_log, dropped);
    if (self->has_begun && self->trace) trace_end(self, dropped);
    bool log_written = close_file(self->gc_log.out, self->plan->gc_log_path, error);
    bool trace_written = close_file(self->trace, self->plan->trace_path, error);
    free(self->pending.events);
    *self = (recording){self->plan};
    return log_written && trace_written;
}
