/* The last words of a corrupt heap. */
#include "telemetry/telemetry.h"
#include <lull/kit/detail/measuring.h>
#include <stdio.h>
#include <stdlib.h>

void lull_on_corruption(lull_heap *heap, lull_corruption_handler *handler, void *context) {
    heap->up.on_corruption = handler;
    heap->up.corruption_context = context;
}

void lull_die_corrupt(const lull_heap *heap, const lull_error *error) {
    lull_report_failure(error);
    if (heap->up.on_corruption)
        heap->up.on_corruption(error, heap->up.corruption_context);
    else
        fprintf(stderr, "lull: the heap is corrupt: %s\n", error->message);
    abort();
}
