/* The `print-log` option. */
#include "hotspot/print.h"
#include <lull/gc_log.h>

typedef struct lull_printer {
    lull_lock lock;
    lull_gc_log log;
} printer;

static void print_event(lull_thread *thread, const lull_event *event) {
    printer *self = thread->heap->parts.printer;
    lull_stall stall = lull_stall_begin(thread);
    lull_lock_take(&self->lock);
    lull_gc_log_write(&self->log, event, 1);
    lull_lock_drop(&self->lock);
    lull_stall_end(thread, stall, "logging");
}

bool lull_begin_printing(lull_heap *heap) {
    printer *self = heap->parts.printer = lull_metadata_new(heap, sizeof *self);
    if (!self) return false;
    self->log = lull_gc_log_begin(heap, stderr);
    heap->up.print_event = print_event;
    return true;
}
