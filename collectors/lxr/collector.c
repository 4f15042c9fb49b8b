/* The descriptor: options, set-up and invariants. */
#include "lxr.h"
#include <lull/kit/packs.h>
#include <lull/kit/verifier.h>

static const lull_option options[] = {
    LULL_EDEN_OPTIONS(lxr),
    LULL_CYCLE_OPTIONS(lxr),
    LULL_MARKER_OPTIONS(lxr),
    {"defragment", LULL_OPTION_FLAG, offsetof(lxr, defragments), "auto", 0, 1,
     "End each trace by evacuating sparse blocks. Auto: when most free memory is in holes"},
    {0},
};

static lull_occupancy occupancy(const lull_heap *heap) {
    const lxr *gc = heap->state;
    size_t blocks = lull_young_room(&gc->young), holes = LULL_GET(gc->lines.recyclable_bytes);
    size_t headroom = lull_minus(blocks, gc->lines.reserve_bytes) + holes;
    return (lull_occupancy){lull_minus(LULL_GET(heap->blocks.committed), blocks + holes),
                            lull_minus(headroom, lull_young_pending_bytes(&gc->young)),
                            gc->young.eden_budget};
}

static void declare_invariants(lull_verifier *verifier) {
    lxr *gc = verifier->heap->state;
    const lull_blocks *blocks = &verifier->heap->blocks;
    verifier->remembered_kinds = LULL_BLOCK_YOUNG;
    verifier->marked_until = gc->lines.sweep.horizon;
    lull_barriers_declare(&gc->barriers, verifier);
    for (uint32_t block = 0; block < blocks->extent; block++) {
        if (!lull_has_lines(verifier->heap, block)) continue;
        char *end = lull_block_end(blocks, block);
        for (lull_span dead = {NULL, lull_block_start(blocks, block)};
             (dead.cursor = lull_bitmap_find(gc->lines.occupancy, dead.limit, end, true)) < end;) {
            dead.limit = lull_bitmap_find(gc->lines.occupancy, dead.cursor, end, false);
            lull_declare_free(verifier, dead.cursor, lull_span_bytes(dead));
        }
    }
}

static bool make_workers(lxr *gc, lull_heap *heap) {
    gc->workers = lull_metadata_new(heap, heap->settings.workers * sizeof *gc->workers);
    for (unsigned worker = 0; gc->workers && worker < heap->settings.workers; worker++)
        if (!(gc->workers[worker].allocators =
                  lull_metadata_new(heap, heap->blocks.homes * sizeof(lull_line_allocator))))
            return false;
    return gc->workers;
}

static bool make_tables(lxr *gc, lull_heap *heap) {
    size_t range = lull_range_bytes(&heap->blocks), count = heap->blocks.count;
    uint8_t *counts = lull_side_table_new(heap, range / BYTES_PER_COUNT_BYTE, range);
    gc->counts =
        (uint8_t *)((uintptr_t)counts - (uintptr_t)heap->blocks.base / BYTES_PER_COUNT_BYTE);
    if (counts) lull_table_use_densely(heap, counts, BYTES_PER_COUNT_BYTE);
    return counts && (gc->has_new_lines = lull_table_new(heap, count)) &&
           (gc->evacuees = lull_table_new(heap, count * sizeof *gc->evacuees)) &&
           make_workers(gc, heap) && lull_work_init(&gc->decrements, heap) &&
           lull_queue_init(&gc->referrers, heap);
}

static bool publish_counters(lxr *gc, lull_heap *heap) {
    return lull_counter_publish(heap, "decrement_batches", &gc->batches) &&
           lull_counter_publish(heap, "bytes_freed_by_counting", &gc->freed_by_counting) &&
           lull_counter_publish(heap, "evacuated_blocks", &gc->evacuated_blocks);
}

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    lxr *gc = heap->state;
    lull_queue *inbox = &gc->marker.inbox;
    gc->heap = heap;
    gc->recounter.stack_bytes = gc->marker.stack_bytes;
    if (!make_tables(gc, heap) || !lull_marker_init(&gc->marker, heap) ||
        !lull_marker_init(&gc->recounter, heap) || !lull_packs_init(heap) ||
        !lull_field_logging_init(&gc->barriers, heap, inbox) ||
        !lull_young_init(&gc->young, heap, lull_lxr_evacuate_young, &gc->barriers.remembered,
                         inbox) ||
        !lull_lines_init_counted(&gc->lines, heap) ||
        !lull_compactor_init(&gc->compactor, &gc->marker) || !publish_counters(gc, heap))
        return false;
    gc->marker.lists_references = true;
    gc->lines.sweep.before_freeing = lull_lxr_clear_block;
    lull_lxr_set_marking(gc, false);
    lull_lxr_resize(gc);
    return lull_cycle_init(&gc->cycle, heap, (lull_cycle_hooks){lull_lxr_run_trace, occupancy}) &&
           lull_cycle_init_beside(&gc->counting, &gc->cycle,
                                  (lull_cycle_hooks){lull_lxr_run_counting, occupancy});
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "lxr",
    .summary = "Counts references on Immix's lines in short pauses, and traces now and then",
    .pause_kinds = "young initial-mark remark evacuate full",
    .phases =
        "prepare copy release roots decrement recycle mark references finalization sift sweep "
        "evacuate compact recount",
    .reclaims_within = 1,
    .log_dialect = "cms",
    .state_bytes = sizeof(lxr),
    .options = options,
    .start = start,
    .refill_thread = lull_young_refill_thread,
    .admit_large = lull_young_admit_large,
    .adopt_large = lull_young_adopt_large,
    .adopt_room = lull_lxr_adopt_room,
    .before_queueing = lull_lxr_before_queueing,
    .collect = lull_lxr_collect,
    .declare_invariants = declare_invariants,
};
