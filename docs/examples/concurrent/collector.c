/* The generational collector, with its old generation marked and swept beside the mutators.
 * Marking starts when nothing is young, promotion marks what it copies, and barrier.h keeps every
 * object that was reachable at the start from being hidden. */
#include "barrier.h"
#include <lull/kit/barriers.h>
#include <lull/kit/compactor.h>
#include <lull/kit/cycle.h>
#include <lull/kit/evacuate_loop.h>
#include <lull/kit/free_lists.h>
#include <lull/kit/verifier.h>
#include <lull/kit/young.h>

typedef struct collector {
    lull_young young;
    lull_free_lists old;
    lull_barriers barriers;
    lull_marker marker;
    lull_compactor compactor;
    lull_cycle cycle;
} collector;

static const lull_option options[] = {
    LULL_YOUNG_OPTIONS(collector, "3"),
    LULL_MARKER_OPTIONS(collector),
    LULL_CYCLE_OPTIONS(collector),
    {0},
};

/* The evacuator asks for this whenever the span that it promotes into is used up. */
LULL_INLINE lull_span refill_old(lull_copier *copier, lull_span rest, size_t bytes) {
    collector *gc = copier->evacuator->heap->state;
    return lull_free_lists_take_or_grow(&gc->old, copier->worker, rest, bytes);
}

static void evacuate(void *evacuator, unsigned worker) {
    lull_evacuate_loop(evacuator, worker, refill_old, NULL);
}

/* As much eden as the pause target allows, and as can survive. */
static void resize(collector *gc) {
    const lull_heap *heap = gc->young.heap;
    size_t work = lull_work_budget(&gc->young.predictor, heap->settings.pause_target_ns, false);
    lull_young_resize(&gc->young, work, lull_free_bytes(&heap->blocks) / 2);
}

/* In a pause. The hooks cost nothing while they are off. */
static void set_marking(lull_heap *heap, bool marking) {
    heap->allocate_marked = marking;
    lull_set_barriers(heap, marking ? LULL_BARRIER_HOOK_STORE : 0, LULL_BLOCK_YOUNG);
}

/* On the cycle's own thread. A call that returns false means that a compaction has taken over. */
static bool run_cycle(lull_heap *heap) {
    collector *gc = heap->state;
    lull_cycle *cycle = &gc->cycle;
    lull_concurrent_phase mark = {"mark", lull_marker_step, &gc->marker,
                                  lull_cycle_expected_live(cycle), 95};
    lull_concurrent_phase sweep = {"sweep", lull_free_lists_sweep_step, &gc->old};

    lull_pause remark;
    if (!lull_cycle_phase(cycle, mark) || !lull_cycle_remark(cycle, &remark, mark, NULL))
        return false;
    set_marking(heap, false);
    lull_evacuator_retire_spans(&gc->young.evacuator);
    lull_free_lists_begin_sweep(&gc->old);
    LULL_SET(heap->stats.live_bytes, gc->marker.marked_bytes);
    lull_cycle_delivered(cycle);
    lull_pause_end(&remark);

    return lull_cycle_phase(cycle, sweep);
}

/* From this, the kit works out when to start a cycle and when mutators must help it. An eighth of
 * the heap is held back in whole blocks, for eden. */
static lull_occupancy occupancy(const lull_heap *heap) {
    const collector *gc = heap->state;
    size_t blocks = lull_young_room(&gc->young), holes = LULL_GET(gc->old.bytes);
    return (lull_occupancy){lull_minus(heap->blocks.committed, blocks + holes),
                            lull_minus(blocks, heap->blocks.committed / 8) + holes,
                            gc->young.eden_budget};
}

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    collector *gc = heap->state;
    lull_queue *inbox = &gc->marker.inbox;
    if (!lull_marker_init(&gc->marker, heap) || !lull_barriers_init(&gc->barriers, heap, inbox) ||
        !lull_young_init(&gc->young, heap, evacuate, &gc->barriers.remembered, inbox) ||
        !lull_free_lists_init(&gc->old, heap) || !lull_compactor_init(&gc->compactor, &gc->marker))
        return false;
    gc->marker.lists_references = true;
    set_marking(heap, false);
    resize(gc);
    return lull_cycle_init(&gc->cycle, heap, (lull_cycle_hooks){run_cycle, occupancy});
}

/* The spaces forget where objects were by themselves, but the barrier's log must be dropped. */
static void compact(collector *gc, lull_pause *pause) {
    lull_cycle_abort(&gc->cycle);
    set_marking(pause->heap, false);
    lull_barriers_clear(&gc->barriers);
    lull_compact(&gc->compactor, pause);
}

/* Returns false if it ran out of room. */
static bool collect_young(collector *gc, lull_pause *pause, bool promote_all) {
    return !lull_young_collect(&gc->young, pause, (lull_young_request){promote_all}).failed &&
           lull_young_room(&gc->young) >= lull_young_min_room(&gc->young);
}

static void initial_mark(collector *gc, lull_pause *pause) {
    pause->event.kind = "initial-mark";
    lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);
    set_marking(pause->heap, true);
    lull_cycle_start(&gc->cycle);
    lull_pause_phase(pause, "roots");
}

static void collect(lull_pause *pause, lull_collection collection) {
    collector *gc = pause->heap->state;
    bool starts_cycle = collection == LULL_COLLECT_CONCURRENT ? !lull_cycle_is_running(&gc->cycle)
                                                              : lull_cycle_is_due(&gc->cycle);
    if (collection == LULL_COLLECT_FULL || !collect_young(gc, pause, starts_cycle))
        compact(gc, pause);
    else if (starts_cycle)
        initial_mark(gc, pause);
    resize(gc);
}

/* The other accesses that can destroy a reference, or bring one back. */
static bool compare_and_swap(lull_thread *thread, lull_ref holder, lull_slot *slot,
                             lull_ref *expected, lull_ref desired) {
    (void)holder;
    if (!lull_swap_and_watch(&thread->mutator, slot, expected, desired)) return false;
    deletion_log(thread, *expected);
    return true;
}

static void copy(lull_thread *thread, lull_ref holder, lull_slot *to, lull_slot *from,
                 size_t count) {
    (void)holder;
    for (size_t i = 0; i < count; i++) deletion_log(thread, lull_slot_read(&to[i]));
    lull_copy_and_watch(&thread->mutator, to, from, count);
}

static lull_ref load_weak(lull_thread *thread, lull_slot *slot) {
    lull_ref referent = lull_slot_read(slot);
    deletion_log(thread, referent);
    return referent;
}

/* At each pause and handshake, and when the thread detaches. */
static void flush(lull_thread *thread, lull_flush_reason reason) {
    (void)reason;
    lull_log_flush(&thread->own_log, thread->heap->barriers->inbox);
}

static void declare_invariants(lull_verifier *verifier) {
    collector *gc = verifier->heap->state;
    verifier->remembered_kinds = LULL_BLOCK_YOUNG;
    lull_barriers_declare(&gc->barriers, verifier);
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "concurrent",
    .summary = "Generational, with concurrent marking on a deletion barrier of its own",
    .pause_kinds = "young initial-mark remark full",
    .phases = "prepare copy release roots mark sweep compact",
    .reclaims_within = 1,
    .log_dialect = "cms",
    .state_bytes = sizeof(collector),
    .options = options,
    .start = start,
    .refill = lull_young_refill,
    .admit_large = lull_young_admit_large,
    .adopt_large = lull_young_adopt_large,
    .collect = collect,
    .declare_invariants = declare_invariants,
    .flush = flush,
    .access = {NULL, deletion_store, compare_and_swap, copy, load_weak},
};
