/* What every pause does for the layers above the threads, whoever leads it. */
#include "heap/heap.h"

static size_t young_bytes(const lull_heap *heap) { return heap->young ? heap->young->held : 0; }

void lull_on_pause_begun(lull_pause *pause) {
    pause->event.pause.young_before = young_bytes(pause->heap);
    lull_salvage_drop(pause->heap);
    if (pause->heap->settings.verify) lull_verify_or_die(pause);
}

/* The pause may have read the log, and a slot must then be logged again. */
static void forget_logged_slots(lull_heap *heap) {
    if (!heap->has_logged_slots) return;
    heap->has_logged_slots = false;
    lull_table_wipe(lull_bitmap_word(heap->logged_slots, heap->blocks.base),
                    heap->blocks.reserved_bytes / 64);
}

void lull_on_pause_ending(lull_pause *pause) {
    lull_heap *heap = pause->heap;
    forget_logged_slots(heap);
    if (heap->settings.verify) lull_verify_or_die(pause);
    pause->event.pause.young_after = young_bytes(heap);
    pause->event.pause.cycle = lull_cycles_started(heap);
}
