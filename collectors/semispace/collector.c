/* Copying between two halves. Mutators fill half of the heap from one end; a collection copies what
 * is live to the other end, and they go on there. Large and pinned objects stay in place. */
#include <lull/kit/bump.h>
#include <lull/kit/evacuate_loop.h>
#include <lull/kit/marker.h>

typedef struct semispace {
    lull_bump_space space;
    lull_evacuator evacuator;
    lull_marker marker;  /* For weak references, if there are any. */
    lull_queue no_slots; /* Nothing is young, so nothing is remembered. */
    size_t large_bytes;
    uint64_t copied_bytes;
} semispace;

static const lull_option options[] = {LULL_MARKER_OPTIONS(semispace), {0}};

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    semispace *gc = heap->state;
    return lull_marker_init(&gc->marker, heap) && lull_queue_init(&gc->no_slots, heap) &&
           lull_evacuator_init(&gc->evacuator, heap, &gc->no_slots, NULL) &&
           lull_counter_publish(heap, "copied_bytes", &gc->copied_bytes);
}

/* All but the large objects need room for their copies. */
static bool has_room(const lull_heap *heap, size_t large_bytes) {
    const semispace *gc = heap->state;
    size_t used = lull_used_bytes(heap);
    return used + lull_minus(used, LULL_GET(gc->large_bytes)) + large_bytes <=
           heap->blocks.committed;
}

static bool admit_large(lull_heap *heap, size_t bytes) { return has_room(heap, bytes); }

static void adopt_large(lull_heap *heap, lull_ref object) {
    semispace *gc = heap->state;
    lull_adopt_large_old(heap, object);
    LULL_ADD(gc->large_bytes, lull_round_up(lull_size_at(heap, object), heap->blocks.size));
}

static size_t count_large_bytes(const lull_blocks *blocks) {
    size_t count = 0;
    for (uint32_t index = 0; index < blocks->extent; index++)
        if (lull_kind_of(blocks, index) & LULL_BLOCK_LARGE) count += blocks->table[index].run;
    return count << blocks->shift;
}

static lull_span refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    semispace *gc = heap->state;
    if (!has_room(heap, 0)) return (lull_span){0};
    return lull_bump_refill(&gc->space, heap, min_bytes, max_bytes);
}

LULL_INLINE lull_span refill_to_space(lull_copier *copier, lull_span rest, size_t bytes) {
    (void)rest, (void)bytes;
    lull_heap *heap = copier->evacuator->heap;
    return lull_bump_take_block(&((semispace *)heap->state)->space, heap);
}

static void evacuate(void *evacuator, unsigned worker) {
    lull_evacuate_loop(evacuator, worker, refill_to_space, NULL);
}

static void collect(lull_pause *pause, lull_collection collection) {
    (void)collection;
    semispace *gc = pause->heap->state;
    gc->space = (lull_bump_space){.from_top = !gc->space.from_top};
    LULL_ADD(gc->copied_bytes, lull_evacuate_heap(&gc->evacuator, pause, evacuate).promoted);
    gc->large_bytes = count_large_bytes(&pause->heap->blocks);
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "semispace",
    .summary = "Copying between two halves",
    .pause_kinds = "full",
    .phases = "mark prepare copy release",
    .reclaims_within = 1,
    .log_dialect = "serial",
    .state_bytes = sizeof(semispace),
    .options = options,
    .start = start,
    .refill = refill,
    .admit_large = admit_large,
    .adopt_large = adopt_large,
    .collect = collect,
    .unused_options = "pause-target",
};
