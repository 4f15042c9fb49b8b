/* Marking and sweeping with no pause, behind nurseries that each thread collects alone. Nothing old
 * moves, unless the heap is fragmented.
 *
 * 1. Snoop (handshake). Nothing is young, and each store logs what it overwrites and what it
 * writes.
 * 2. Settle (handshake). Every store that may have raced with an unlogged one has now landed.
 * 3. Roots (handshakes). Each mutator greys its own stack, a slice at a time. When it has, it need
 *    only log what it overwrites, and its new objects are black.
 * 4. Mark, until a handshake finds every log empty; then the references are processed.
 * 5. Retire (handshakes). The barrier goes off. Then new objects are white, and each mutator gives
 *    up the memory that it holds in blocks that have yet to be swept.
 * 6. Sweep, on the cycle's thread and on any mutator that runs short.
 * 7. Defragment, if holes have been too small: see <lull/kit/defragmenter.h>.
 *
 * docs/collectors/onthefly.md says why no object is lost, and tests/models checks it. */
#include <lull/kit/barriers.h>
#include <lull/kit/compactor.h>
#include <lull/kit/defragmenter.h>
#include <lull/kit/flight.h>
#include <lull/kit/free_lists.h>
#include <lull/kit/nursery.h>
#include <lull/kit/packs.h>
#include <lull/roots.h>

#define SNOOPING (LULL_BARRIER_SNAPSHOT | LULL_BARRIER_SNOOP)

/* A mutator's share of the work comes in pieces of about ten microseconds. */
enum { ROOTS_PER_SLICE = 2048, MOST_OBJECTS_PER_STEP = 384 };

typedef struct onthefly {
    lull_nurseries nurseries;
    lull_free_lists space;
    lull_marker marker;
    lull_cycle cycle;
    lull_barriers barriers;
    lull_defragmenter defragmenter;
    lull_compactor compactor;
    size_t roots_per_slice;
    bool roots_left;
} onthefly;

static const lull_option options[] = {LULL_NURSERY_OPTIONS(onthefly),
                                      LULL_CYCLE_OPTIONS(onthefly),
                                      LULL_MARKER_OPTIONS(onthefly),
                                      LULL_DEFRAGMENTER_OPTIONS(onthefly),
                                      {0}};

static void begin_snooping(lull_thread *thread, void *context) {
    (void)context;
    lull_nursery_dissolve(thread);
    thread->mutator.barriers = SNOOPING;
    thread->mutator.root_watermark = thread->root_base;
}

/* A root that is written counts as unseen again. */
static void scan_own_roots(lull_thread *thread, void *context) {
    onthefly *gc = context;
    lull_mutator *m = &thread->mutator;
    if (!(m->barriers & LULL_BARRIER_SNOOP)) return;
    lull_roots run = {.end = thread->root_base};
    for (size_t left = gc->roots_per_slice;
         left && (run = lull_settle_roots(thread, run.end, left), run.first < run.end);
         left = lull_minus(left, (size_t)(run.end - run.first)))
        lull_marker_grey_roots(&gc->marker, thread, run.first, run.end);
    if (lull_has_changed_roots(thread)) {
        LULL_SET(gc->roots_left, true);
        return;
    }
    lull_marker_grey_host_roots(&gc->marker, thread);
    lull_take_back_span(thread); /* It is white. */
    m->barriers = LULL_BARRIER_SNAPSHOT;
}

/* Slices grow only against a thread that keeps writing all over a deep stack. */
static bool scan_roots(onthefly *gc) {
    size_t slice = lull_min(ROOTS_PER_SLICE, gc->cycle.heap->settings.step_size);
    for (size_t round = 0; round == 0 || LULL_GET(gc->roots_left); round++) {
        gc->roots_per_slice = slice << round / (LULL_ROOT_STACK_SLOTS / ROOTS_PER_SLICE);
        LULL_SET(gc->roots_left, false);
        if (!lull_flight_handshake(&gc->cycle, LULL_BARRIER_SNAPSHOT, scan_own_roots, gc))
            return false;
    }
    return true;
}

static void retire(lull_thread *thread, void *context) {
    (void)context;
    lull_take_back_span(thread);
}

/* Mutators mark their spans meanwhile, so no step is ever alone. */
static size_t mark_step(void *marker, unsigned worker, bool alone) {
    (void)alone;
    return ((lull_marker *)marker)->step(marker, worker, false);
}

static bool run_cycle(lull_heap *heap) {
    onthefly *gc = heap->state;
    lull_cycle *cycle = &gc->cycle;
    lull_concurrent_phase mark = {"mark", mark_step, &gc->marker, lull_cycle_expected_live(cycle),
                                  95};
    lull_concurrent_phase sweep = {"sweep", lull_free_lists_sweep_step, &gc->space};

    if (!lull_defragmenter_begin(&gc->defragmenter)) return false;
    lull_marker_begin_without_stacks(&gc->marker, LULL_BLOCK_OLD);
    if (!lull_flight_handshake(cycle, SNOOPING, begin_snooping, NULL) ||
        !lull_cycle_handshake(cycle))
        return false;
    lull_blocks_allocate_black(&heap->blocks);
    if (!scan_roots(gc) || !lull_defragmenter_sift_log(&gc->defragmenter) ||
        !lull_flight_finish_marking(cycle, mark))
        return false;

    /* Retiring clears some marks, which no barrier or weak read may still be looking at. */
    if (!lull_flight_set_barriers(cycle, 0)) return false;
    lull_free_lists_retire(&gc->space);
    if (!lull_flight_handshake(cycle, 0, retire, NULL) ||
        !lull_defragmenter_set_aside(&gc->defragmenter) || !lull_flight_verify(cycle))
        return false;
    lull_free_lists_open_sweep(&gc->space);
    lull_cycle_delivered(cycle);
    return lull_cycle_phase(cycle, sweep) && lull_defragmenter_finish(&gc->defragmenter) &&
           lull_flight_verify(cycle);
}

/* Cycles start early: being late costs the mutators, and being early only the cycle's thread. */
static lull_occupancy occupancy(const lull_heap *heap) {
    const onthefly *gc = heap->state;
    size_t size = LULL_GET(heap->blocks.committed), used = lull_used_bytes(heap);
    double usable = (double)lull_minus(size, used) * lull_free_lists_usable_share(&gc->space);
    if (lull_is_fragmented(&gc->defragmenter)) usable = 0;
    return (lull_occupancy){used, (size_t)usable, size / 32};
}

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    onthefly *gc = heap->state;
    if (!lull_marker_init(&gc->marker, heap) || !lull_packs_init(heap) ||
        !lull_free_lists_init(&gc->space, heap) ||
        !lull_barriers_init(&gc->barriers, heap, &gc->marker.inbox) ||
        !lull_nurseries_init(&gc->nurseries, &gc->space, &gc->barriers.remembered) ||
        !lull_compactor_init(&gc->compactor, &gc->marker))
        return false;
    gc->marker.lists_references = true;
    gc->marker.step_size = lull_min(gc->marker.step_size, MOST_OBJECTS_PER_STEP);
    gc->marker.inbox.budget = gc->marker.inbox.limit / 4;
    return lull_flight_init(&gc->cycle, heap, (lull_cycle_hooks){run_cycle, occupancy}) &&
           lull_defragmenter_init(&gc->defragmenter, &gc->cycle, &gc->space,
                                  &gc->barriers.remembered);
}

/* The last resort, for a heap that is really full. */
static void collect(lull_pause *pause, lull_collection collection) {
    (void)collection;
    onthefly *gc = pause->heap->state;
    lull_cycle_abort(&gc->cycle);
    lull_set_barriers(pause->heap, 0, 0);
    LULL_SET(pause->heap->blocks.black_until, 0);
    lull_compact(&gc->compactor, pause);
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "onthefly",
    .summary = "Marks and sweeps beside the mutators, and never stops the world",
    .pause_kinds = "defragment full",
    .phases = "mark references finalization sweep prepare copy compact",
    .reclaims_within = 1,
    .log_dialect = "cms",
    .state_bytes = sizeof(onthefly),
    .options = options,
    .start = start,
    .refill_thread = lull_nursery_refill,
    .flush = lull_nursery_flush,
    .admit_large = lull_free_lists_admit_large,
    .collect = collect,
    .remaps_pages = true,
};
