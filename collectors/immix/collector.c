/* The descriptor, and which collection to make. */
#include "immix.h"
#include <lull/kit/packs.h>
#include <lull/kit/verifier.h>

/* The heap is fragmented when this share of it is in holes that were of no use, or in dead parts of
 * lines. */
enum { FRAGMENTED_SHARE = 16 };

enum { LONGEST_LIKELY_HOLE = 16 * LULL_LINE_BYTES };

static const lull_option options[] = {
    LULL_MARKER_OPTIONS(immix),
    {"sticky", LULL_OPTION_FLAG, offsetof(immix, is_sticky), "off", 0, 1,
     "Keep the marks, so that most collections trace only what is new"},
    {"defragment", LULL_OPTION_FLAG, offsetof(immix, defragments), "auto", 0, 1,
     "Evacuate the blocks with the most holes while marking. Auto: when the heap is fragmented"},
    {"headroom", LULL_OPTION_PERCENT, offsetof(immix, headroom_percent), "2", 0, 50,
     "The share of the heap that is kept free to evacuate into"},
    {0},
};

static size_t room_in(const lull_heap *heap) {
    return heap->blocks.committed - lull_used_bytes(heap);
}

static bool should_defragment(const immix *gc) {
    const lull_lines *lines = &gc->lines;
    return gc->defragments == LULL_AUTO ? lines->recyclable_bytes + lines->wasted_bytes >
                                              lines->heap->blocks.committed / FRAGMENTED_SHARE
                                        : gc->defragments;
}

static void trace_new(immix *gc, lull_pause *pause) {
    lull_heap *heap = pause->heap;
    lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);
    while (lull_cards_clean(&gc->barriers)) {
    }
    lull_marker_finish(&gc->marker);
    lull_pause_phase(pause, "mark");
    lull_lines_sweep(&gc->lines, pause);
    pause->event.kind = "young";
    LULL_SET(heap->stats.live_bytes, heap->stats.live_bytes + gc->marker.marked_bytes);
    LULL_ADD(heap->stats.collections.young, 1);
}

static void trace_all(immix *gc, lull_pause *pause) {
    lull_heap *heap = pause->heap;
    lull_barriers_clear(&gc->barriers);
    for (uint32_t block = 0; block < heap->blocks.extent; block++)
        if (lull_kind_of(&heap->blocks, block) & LULL_BLOCK_OLD) lull_clear_marks(heap, block);
    bool evacuates = should_defragment(gc) && lull_immix_begin_evacuation(gc);
    lull_pause_phase(pause, "prepare");
    lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);
    lull_marker_finish_fully(&gc->marker, pause);
    if (evacuates) lull_immix_end_evacuation(gc);
    lull_lines_sweep(&gc->lines, pause);
    lull_heap_fit_to_live(heap);
    gc->marks_are_whole = true;
    gc->room_after_trace = room_in(heap);
}

/* It pays while the old generation has taken under half of what the last whole trace left. */
static bool may_trace_new(const immix *gc, size_t room) {
    return gc->is_sticky && gc->marks_are_whole && room > gc->room_after_trace / 2;
}

static void keep_headroom(immix *gc, const lull_heap *heap) {
    gc->lines.reserve_bytes =
        gc->defragments
            ? lull_min(heap->blocks.committed / 100 * gc->headroom_percent, room_in(heap) / 4)
            : 0;
}

static void collect(lull_pause *pause, lull_collection collection) {
    lull_heap *heap = pause->heap;
    immix *gc = heap->state;
    if (pause->is_last_resort) {
        lull_barriers_clear(&gc->barriers);
        lull_compact(&gc->compactor, pause);
        gc->marks_are_whole = false;
        gc->lines.reserve_bytes = gc->refused_bytes = 0;
        return;
    }
    bool only_new = collection == LULL_COLLECT_YOUNG && may_trace_new(gc, gc->room_after_sweep);
    if (only_new) trace_new(gc, pause);
    if (!only_new || !may_trace_new(gc, 4 * room_in(heap))) trace_all(gc, pause);
    /* It may be only this sweep that has shown which blocks to evacuate. */
    if (gc->refused_bytes && !lull_lines_admit(&gc->lines, gc->refused_bytes) &&
        should_defragment(gc))
        trace_all(gc, pause);
    gc->refused_bytes = 0;
    gc->room_after_sweep = room_in(heap);
    keep_headroom(gc, heap);
}

static lull_span refill(lull_thread *thread, size_t min_bytes, size_t max_bytes) {
    immix *gc = thread->heap->state;
    lull_span span = lull_lines_refill(&gc->lines, thread, min_bytes, max_bytes);
    if (!span.cursor && min_bytes > LONGEST_LIKELY_HOLE) LULL_SET(gc->refused_bytes, min_bytes);
    return span;
}

static bool admit_large(lull_heap *heap, size_t bytes) {
    immix *gc = heap->state;
    bool admits = lull_lines_admit(&gc->lines, bytes);
    if (!admits) LULL_SET(gc->refused_bytes, bytes);
    return admits;
}

static void declare_invariants(lull_verifier *verifier) {
    immix *gc = verifier->heap->state;
    verifier->black_never_hides_white = gc->is_sticky && gc->marks_are_whole;
    lull_barriers_declare(&gc->barriers, verifier);
}

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    immix *gc = heap->state;
    if (!(gc->copiers = lull_metadata_new(heap, heap->settings.workers * sizeof *gc->copiers)) ||
        !lull_marker_init(&gc->marker, heap) || !lull_packs_init(heap) ||
        !lull_lines_init(&gc->lines, heap) ||
        !lull_barriers_init(&gc->barriers, heap, &gc->marker.inbox) ||
        !lull_compactor_init(&gc->compactor, &gc->marker))
        return false;
    heap->has_sticky_marks = gc->is_sticky;
    if (gc->is_sticky) lull_set_barriers(heap, 0, LULL_BLOCK_OLD);
    keep_headroom(gc, heap);
    return lull_counter_publish(heap, "defragmentations", &gc->defragmentations) &&
           lull_counter_publish(heap, "evacuated_blocks", &gc->evacuated_blocks);
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "immix",
    .summary = "Mark-region: bumps through free lines, and evacuates fragmented blocks as it marks",
    .pause_kinds = "young full",
    .phases = "prepare mark sweep compact",
    .reclaims_within = 1,
    .log_dialect = "serial",
    .state_bytes = sizeof(immix),
    .options = options,
    .start = start,
    .refill_thread = refill,
    .admit_large = admit_large,
    .collect = collect,
    .flush = lull_lines_flush,
    .declare_invariants = declare_invariants,
    .remaps_pages = true,
    .unused_options = "pause-target",
};
