/* Baker's copying collector, which copies while the mutators run.
 *
 * 1. Flip (pause). Every block is condemned, and the stacks' referents are copied.
 * 2. Copy (concurrent). The cycle's thread scans the copies and the root tables. A mutator that
 *    loads a condemned reference copies its object first, and heals the slot.
 * 3. Release (pause). Nothing refers to a condemned block any more, and they are freed.
 *
 * So a mutator only ever holds copies, and stores need no barrier. An object that is pinned or
 * large, or that finds no room, is marked and stays, and its block with it. One lock guards all
 * copying, which is simple rather than fast. */
#include <lull/kit/compactor.h>
#include <lull/kit/cycle.h>
#include <lull/kit/forwarding.h>
#include <lull/kit/free_lists.h>
#include <lull/kit/verifier.h>

typedef struct collector {
    lull_free_lists to_space;
    lull_cycle cycle;
    lull_marker marker; /* These two are for the last resort. */
    lull_compactor compactor;
    bool copying;
    size_t flip_at; /* When no more than this is free. */

    lull_lock lock;
    lull_work work;
    lull_stack grey; /* Objects whose slots may still be condemned. */
    size_t live_bytes;
    lull_cursor root_tables;
} collector;

static const lull_option options[] = {
    LULL_CYCLE_OPTIONS(collector), LULL_MARKER_OPTIONS(collector), {0}};

static lull_ref copy_locked(collector *gc, lull_heap *heap, lull_ref object) {
    if (lull_resolve(object) != object) return lull_resolve(object);
    if (lull_bitmap_test(heap->marks, object)) return object;

    size_t bytes = lull_size_at(heap, object);
    bool fixed = lull_kind_at(&heap->blocks, object) & LULL_BLOCK_FIXED;
    lull_ref copy = fixed ? NULL : lull_free_lists_refill(&gc->to_space, bytes, bytes).cursor;
    if (copy) {
        lull_copy_and_forward(object, copy, bytes);
        lull_count_copy(&heap->blocks, object, copy, bytes);
    } else {
        copy = object;
        lull_mark(heap, object, bytes, false);
        lull_block_at(&heap->blocks, object)->has_kept = true;
    }
    gc->live_bytes += bytes;
    lull_stack_push(&gc->grey, (uintptr_t)copy);
    return copy;
}

static lull_ref forward(lull_heap *heap, lull_ref value) {
    if (!lull_is_object(value) || !(lull_kind_at(&heap->blocks, value) & LULL_BLOCK_CONDEMNED))
        return value;
    collector *gc = heap->state;
    lull_lock_take(&gc->lock);
    value = copy_locked(gc, heap, value);
    lull_lock_drop(&gc->lock);
    return value;
}

/* If the swap fails, a mutator has stored there meanwhile, and what it stored is a copy. */
static lull_ref heal(lull_heap *heap, lull_slot *slot) {
    lull_ref seen = lull_slot_read(slot), copy = forward(heap, seen);
    if (copy != seen) LULL_CAS(slot->raw, seen, copy);
    return copy;
}

static lull_ref load(lull_thread *thread, lull_slot *slot) { return heal(thread->heap, slot); }

/* `expected` is a copy, so the slot must hold one too before they are compared. */
static bool compare_and_swap(lull_thread *thread, lull_ref holder, lull_slot *slot,
                             lull_ref *expected, lull_ref desired) {
    (void)holder;
    heal(thread->heap, slot);
    return LULL_CAS(slot->raw, *expected, desired);
}

LULL_INLINE void heal_slot(void *heap, lull_slot *slot) { heal(heap, slot); }

static size_t copy_step(void *context, unsigned lane, bool alone) {
    (void)lane, (void)alone;
    lull_heap *heap = context;
    collector *gc = heap->state;
    size_t table = 0, bytes = 0;
    if (lull_cursor_claim(&gc->root_tables, 1, &table)) {
        lull_visit_range(lull_root_table_slots(heap, (unsigned)table), heal_slot, heap);
        return 1;
    }
    for (uint64_t count = 0; count <= heap->settings.step_size / 8; count++) {
        uintptr_t grey = 0;
        lull_lock_take(&gc->lock);
        bool any = lull_stack_pop(&gc->grey, &grey);
        lull_lock_drop(&gc->lock);
        if (!any) break;
        lull_visit_slots(lull_layout_at(heap, (lull_ref)grey), (lull_ref)grey, heal_slot, heap);
        bytes += lull_size_at(heap, (lull_ref)grey);
    }
    return bytes;
}

static void flip(collector *gc, lull_pause *pause) {
    lull_heap *heap = pause->heap;
    lull_blocks *blocks = &heap->blocks;
    pause->event.kind = "flip";
    lull_free_lists_clear(&gc->to_space);
    for (uint32_t index = 0; index < blocks->count; index++) {
        unsigned kind = lull_kind_of(blocks, index);
        if (kind & LULL_BLOCK_LARGE || blocks->table[index].pins) kind |= LULL_BLOCK_FIXED;
        if (kind & LULL_BLOCK_OLD) lull_set_kind(blocks, index, kind | LULL_BLOCK_CONDEMNED);
    }
    gc->copying = true;
    gc->live_bytes = 0;
    gc->root_tables = (lull_cursor){0, LULL_ROOT_TABLES};
    LULL_EACH_THREAD (thread, heap) {
        LULL_EACH_ROOT (root, thread) root->raw = forward(heap, root->raw);
    }
    lull_set_barriers(heap, LULL_BARRIER_HOOK_LOAD, 0);
    lull_cycle_start(&gc->cycle);
    lull_pause_phase(pause, "roots");
}

/* Finishes the copying first, if the mutators have left any. */
static void release(collector *gc, lull_pause *pause) {
    lull_heap *heap = pause->heap;
    lull_blocks *blocks = &heap->blocks;
    while (copy_step(heap, 0, true)) {
    }
    lull_pause_phase(pause, "copy");
    for (uint32_t index = 0; index < blocks->count; index++) {
        unsigned kind = lull_kind_of(blocks, index);
        if (!(kind & LULL_BLOCK_CONDEMNED)) continue;
        lull_clear_marks(heap, index);
        if (blocks->table[index].has_kept)
            lull_block_make_old(blocks, index, kind & LULL_BLOCK_LARGE);
        else
            lull_blocks_free(blocks, index);
        blocks->table[index].has_kept = false;
    }
    gc->copying = false;
    lull_set_barriers(heap, 0, 0);
    LULL_SET(heap->stats.live_bytes, gc->live_bytes);
    lull_pause_phase(pause, "release");
}

/* Leaves room for the copies, and a quarter of the rest for the mutators meanwhile. */
static void plan_flip(collector *gc, const lull_heap *heap) {
    size_t free = lull_free_bytes(&heap->blocks), live = heap->stats.live_bytes;
    gc->flip_at = lull_min(live + lull_minus(free, live) / 4, free / 4 * 3);
}

static bool run_cycle(lull_heap *heap) {
    collector *gc = heap->state;
    lull_concurrent_phase copy = {"copy", copy_step, heap, lull_cycle_expected_live(&gc->cycle),
                                  95};
    lull_pause pause;
    if (!lull_cycle_phase(&gc->cycle, copy) || !lull_cycle_pause(&gc->cycle, &pause, "release"))
        return false;
    release(gc, &pause);
    plan_flip(gc, heap);
    lull_cycle_delivered(&gc->cycle);
    lull_pause_end(&pause);
    return true;
}

static lull_occupancy occupancy(const lull_heap *heap) {
    size_t free = lull_free_bytes(&heap->blocks);
    return (lull_occupancy){heap->blocks.committed - free, free};
}

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    collector *gc = heap->state;
    if (!lull_free_lists_init(&gc->to_space, heap) || !lull_work_init(&gc->work, heap) ||
        !lull_marker_init(&gc->marker, heap) || !lull_compactor_init(&gc->compactor, &gc->marker))
        return false;
    lull_stack_init(&gc->grey, &gc->work, 0);
    gc->flip_at = heap->blocks.committed / 2;
    return lull_cycle_init(&gc->cycle, heap, (lull_cycle_hooks){run_cycle, occupancy});
}

static bool admit(lull_heap *heap, size_t bytes) {
    (void)bytes;
    const collector *gc = heap->state;
    return lull_cycle_is_running(&gc->cycle) || lull_free_bytes(&heap->blocks) > gc->flip_at;
}

static lull_span refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    collector *gc = heap->state;
    return admit(heap, min_bytes) ? lull_free_lists_refill(&gc->to_space, min_bytes, max_bytes)
                                  : (lull_span){0};
}

static void collect(lull_pause *pause, lull_collection collection) {
    collector *gc = pause->heap->state;
    if (collection != LULL_COLLECT_FULL) {
        pause->event.kind = "flip";
        if (!lull_cycle_is_running(&gc->cycle)) flip(gc, pause);
        return;
    }
    lull_cycle_abort(&gc->cycle);
    if (gc->copying) release(gc, pause);
    lull_compact(&gc->compactor, pause);
    plan_flip(gc, pause->heap);
}

static void declare_invariants(lull_verifier *verifier) { verifier->follows_forwarding = true; }

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "baker",
    .summary = "Copies while the mutators run, behind a load barrier",
    .pause_kinds = "flip release full",
    .phases = "roots copy release mark compact",
    .reclaims_within = 1,
    .log_dialect = "serial",
    .state_bytes = sizeof(collector),
    .options = options,
    .start = start,
    .refill = refill,
    .admit_large = admit,
    .collect = collect,
    .declare_invariants = declare_invariants,
    .access = {.load = load, .compare_and_swap = compare_and_swap},
};
