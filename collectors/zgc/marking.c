/* The two markers' loops. Each heals the slots that it reads. */
#include "zgc.h"
#include <lull/kit/mark_loop.h>

/* The marker's hook is not told which worker calls it. */
static _Thread_local lull_packet *old_greys;

LULL_INLINE lull_ref heal_any(const lull_heap *heap, lull_slot *slot) {
    zgc *gc = heap->state;
    lull_ref value = lull_zgc_read(gc, slot, NULL);
    if (gc->begins_old && is_young(heap, slot)) lull_zgc_shade(&gc->old, &old_greys, value);
    return value;
}

size_t lull_zgc_heal_and_mark(void *marker, unsigned worker, bool alone) {
    size_t work = lull_mark_loop(marker, worker, alone, heal_any);
    lull_log_flush(&old_greys, &((lull_marker *)marker)->heap->marker->inbox);
    return work;
}

size_t lull_zgc_mark_young(void *context, unsigned worker, bool alone) {
    zgc *gc = context;
    size_t work = lull_zgc_heal_and_mark(&gc->young.marker, worker, alone);
    return work ? work : lull_zgc_scan_remembered(gc);
}

/* What has a young colour by now was young at the snapshot, or is newer. */
LULL_INLINE lull_ref heal_old(const lull_heap *heap, lull_slot *slot) {
    lull_ref seen = lull_slot_read(slot);
    if (lull_has_young_colour(seen)) return NULL;
    return lull_is_stale(&heap->world.colours, seen) ? lull_zgc_heal(heap->state, slot, seen, NULL)
                                                     : lull_uncoloured(seen);
}

/* Mutators mark their spans in the holes of pinned blocks, so no step is ever alone. */
size_t lull_zgc_mark_old(void *marker, unsigned worker, bool alone) {
    (void)alone;
    return lull_mark_loop(marker, worker, false, heal_old);
}
