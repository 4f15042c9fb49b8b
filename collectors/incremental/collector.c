/* Tri-colour marking and sweeping in slices, with no collector thread. A mutator that has allocated
 * its allowance stops the others and does one slice, so no slice runs beside a store.
 *
 * 1. Start. The roots are greyed, the snapshot barrier goes on, and new objects are black.
 * 2. Mark, in slices that are spaced so as to end before the free memory does.
 * 3. Sweep. Allocation sweeps what it needs, and slices do the rest before the next start.
 *
 * All that was reachable at step 1 gets marked: a slice begins by fetching what the barrier has
 * logged, so when one finds nothing grey, nothing is. */
#include <lull/kit/barriers.h>
#include <lull/kit/free_lists.h>
#include <lull/kit/marker.h>
#include <lull/kit/packs.h>
#include <lull/kit/references.h>

/* A slice takes this share of the pause target: more slices cost little. */
enum { SLICES_PER_TARGET = 5 };

/* A cycle starts when this share of what the last one freed is left, and should use only part. */
#define START_SHARE 0.3
#define PLANNED_SHARE 0.7

typedef struct incremental {
    lull_free_lists space;
    lull_marker marker;
    lull_compactor compactor;
    lull_barriers barriers;
    bool marking;
    bool requested;               /* A cycle was asked for, and has yet to be swept. */
    bool starts_next;             /* It waits for the last one's sweep. */
    uint64_t next_slice_at;       /* In bytes allocated. */
    size_t expected_live, budget; /* Of this cycle: what it will mark, and what may be allocated. */
    uint64_t started_at;
} incremental;

static const lull_option options[] = {LULL_MARKER_OPTIONS(incremental), {0}};

static uint64_t allocated(const lull_heap *heap) { return LULL_GET(heap->stats.allocated_bytes); }

static size_t free_bytes(const lull_heap *heap) {
    return heap->blocks.committed - lull_used_bytes(heap);
}

/* Free memory in holes that nothing fits into is not counted on. */
static void schedule_cycle(incremental *gc, const lull_heap *heap) {
    size_t room = (size_t)((double)free_bytes(heap) * lull_free_lists_usable_share(&gc->space));
    gc->budget = (size_t)((double)room * START_SHARE);
    gc->next_slice_at = allocated(heap) + room - gc->budget;
}

static void schedule_slice(incremental *gc, const lull_heap *heap, size_t just_marked) {
    size_t left =
        lull_max(lull_minus(gc->expected_live, gc->marker.marked_bytes), gc->expected_live / 8);
    size_t room = lull_minus(gc->budget, allocated(heap) - gc->started_at);
    double share = (double)just_marked / (double)(left + just_marked + 1);
    gc->next_slice_at =
        allocated(heap) + lull_max((size_t)((double)room * PLANNED_SHARE * share), 4 * LULL_KIB);
}

static void set_marking(incremental *gc, lull_heap *heap, bool marking) {
    LULL_SET(gc->marking, heap->allocate_marked = marking);
    lull_set_barriers(heap, marking ? LULL_BARRIER_SNAPSHOT : 0, 0);
}

static void start_cycle(incremental *gc, lull_pause *pause) {
    lull_heap *heap = pause->heap;
    size_t last = heap->stats.live_bytes, used = lull_used_bytes(heap);
    gc->expected_live = last ? lull_min(last + last / 8, used) : used;
    gc->budget = lull_min(gc->budget, free_bytes(heap));
    gc->started_at = allocated(heap);
    lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);
    set_marking(gc, heap, true);
    lull_pause_phase(pause, "roots");
}

/* Returns whether the steps came to an end before the slice did. */
static bool slice(lull_pause *pause, const char *kind, lull_step *step, void *context) {
    uint64_t deadline =
        pause->event.start_ns + pause->heap->settings.pause_target_ns / SLICES_PER_TARGET;
    pause->event.kind = kind;
    return lull_pause_run_steps(pause, kind, step, context, deadline);
}

static void mark_slice(incremental *gc, lull_pause *pause) {
    lull_heap *heap = pause->heap;
    size_t before = gc->marker.marked_bytes;
    if (!slice(pause, "mark", lull_marker_finishing_step, &gc->marker)) {
        schedule_slice(gc, heap, gc->marker.marked_bytes - before);
        return;
    }
    set_marking(gc, heap, false);
    LULL_SET(heap->stats.live_bytes, gc->marker.marked_bytes);
    LULL_ADD(heap->stats.collections.concurrent, 1);
    lull_free_lists_begin_lazy_sweep(&gc->space,
                                     gc->marker.marked_bytes + (allocated(heap) - gc->started_at));
    schedule_cycle(gc, heap);
}

/* A cycle that is under way would keep what has died since it began, so this starts again. */
static void collect_fully(incremental *gc, lull_pause *pause) {
    lull_heap *heap = pause->heap;
    lull_references_settle(heap);
    lull_free_lists_finish_sweep(&gc->space, pause);
    for (uint32_t block = 0; gc->marking && block < heap->blocks.extent; block++)
        if (lull_kind_of(&heap->blocks, block)) lull_clear_marks(heap, block);
    set_marking(gc, heap, heap->logs_lost = false);
    lull_free_lists_collect(&gc->space, &gc->compactor, pause, false);
    LULL_SET(gc->requested, false);
    schedule_cycle(gc, heap);
}

static void collect(lull_pause *pause, lull_collection collection) {
    incremental *gc = pause->heap->state;
    bool due = collection == LULL_COLLECT_CONCURRENT || gc->starts_next || !gc->requested;
    if (collection == LULL_COLLECT_CONCURRENT) LULL_SET(gc->requested, true);
    gc->starts_next = false;
    if (collection == LULL_COLLECT_FULL) {
        collect_fully(gc, pause);
    } else if (gc->marking) {
        mark_slice(gc, pause);
    } else if (!slice(pause, "sweep", lull_free_lists_sweep_step, &gc->space)) {
        gc->starts_next = due;
        gc->next_slice_at = lull_max(gc->next_slice_at, allocated(pause->heap) + gc->budget / 64);
    } else if (due) {
        start_cycle(gc, pause);
        mark_slice(gc, pause);
    } else {
        LULL_SET(gc->requested, false);
        gc->next_slice_at = lull_max(gc->next_slice_at, allocated(pause->heap));
    }
}

static bool is_in_cycle(const lull_heap *heap) {
    const incremental *gc = heap->state;
    return LULL_GET(gc->marking) || LULL_GET(gc->requested);
}

static bool owes_a_slice(const lull_heap *heap) {
    const incremental *gc = heap->state;
    return allocated(heap) > gc->next_slice_at;
}

static lull_span refill(lull_thread *thread, size_t min_bytes, size_t max_bytes) {
    return owes_a_slice(thread->heap) ? (lull_span){0}
                                      : lull_free_lists_refill_thread(thread, min_bytes, max_bytes);
}

static bool admit_large(lull_heap *heap, size_t bytes) {
    return !owes_a_slice(heap) && lull_free_lists_admit_large(heap, bytes);
}

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    incremental *gc = heap->state;
    if (!lull_marker_init(&gc->marker, heap) || !lull_packs_init(heap) ||
        !lull_free_lists_init(&gc->space, heap) ||
        !lull_compactor_init(&gc->compactor, &gc->marker) ||
        !lull_barriers_init(&gc->barriers, heap, &gc->marker.inbox))
        return false;
    gc->marker.lists_references = heap->world.parks = true;
    gc->marker.inbox.budget = gc->marker.inbox.limit / 16;
    schedule_cycle(gc, heap);
    return true;
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "incremental",
    .summary = "Marking and sweeping in slices on the mutators, within the pause target",
    .pause_kinds = "mark sweep full",
    .phases = "roots mark sweep compact",
    .reclaims_within = 1,
    .log_dialect = "serial",
    .state_bytes = sizeof(incremental),
    .options = options,
    .start = start,
    .refill_thread = refill,
    .admit_large = admit_large,
    .collect = collect,
    .is_in_cycle = is_in_cycle,
    .unused_options = "workers",
};
