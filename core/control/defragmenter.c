/* <lull/kit/defragmenter.h> has the steps, and docs/collectors/onthefly.md the argument. */
#include "control/cycle.h"
#include "spaces/holes.h"
#include "tracing/tracing.h"
#include <lull/kit/defragmenter.h>
#include <lull/kit/evacuate_loop.h>
#include <lull/kit/flight.h>
#include <lull/kit/mark_loop.h>
#include <lull/kit/verifier.h>

/* A step takes some tens of microseconds, or else one block. */
enum { STEP_WORK = 32 * 1024, BLOCK_WORK = 512, MOST_BLOCKS = STEP_WORK / BLOCK_WORK };

enum { BLOCKS_PER_POLL = 256 };

static bool may_defragment(const lull_defragmenter *self) {
    return self->when && !lull_lends_spans(self->cycle->heap);
}

bool lull_is_fragmented(const lull_defragmenter *self) {
    const lull_free_lists *lists = self->lists;
    const lull_blocks *blocks = &lists->heap->blocks;
    return may_defragment(self) && LULL_GET(lists->bytes) > LULL_GET(blocks->committed) / 4 &&
           LULL_GET(lists->misfit_bytes) > lull_free_bytes(blocks);
}

static bool is_tracked(const lull_heap *heap, uint32_t block) {
    return lull_kind_of(&heap->blocks, block) & LULL_BLOCK_TRACKED;
}

LULL_INLINE lull_ref remember_slot(const lull_heap *heap, lull_slot *slot) {
    lull_ref value = lull_slot_read(slot);
    if (lull_is_object(value) && lull_kind_at(&heap->blocks, value) & LULL_BLOCK_TRACKED)
        lull_remember(heap->remsets, slot, value, true);
    return value;
}

static void slot_written(const lull_heap *heap, lull_slot *slot) { remember_slot(heap, slot); }

/* One packet. Returns false if there was none. */
static bool read_logged(lull_heap *heap, bool (*counts)(const lull_heap *, const lull_slot *)) {
    lull_packet *slots = lull_queue_pop(heap->cycle->state->defragmenter->evacuator.remembered);
    if (!slots) return false;
    for (size_t i = 0; i < slots->count; i++)
        if (!counts || counts(heap, (lull_slot *)slots->items[i]))
            remember_slot(heap, (lull_slot *)slots->items[i]);
    lull_packet_free(heap, slots);
    return true;
}

static size_t mark_and_remember(void *marker, unsigned worker, bool alone) {
    (void)alone;
    read_logged(((lull_marker *)marker)->heap, NULL);
    return lull_mark_loop(marker, worker, false, remember_slot);
}

static void start_watching(lull_thread *thread, void *context) {
    (void)context;
    lull_nursery_tenure(thread);
    thread->mutator.watched_kinds = LULL_BLOCK_TRACKED;
}

static void stop_watching(lull_thread *thread, void *context) {
    (void)context;
    thread->mutator.watched_kinds = 0;
}

/* No nursery opens while the world watches, so until then the log is not a nursery's. */
static bool watch(lull_defragmenter *self, unsigned kinds) {
    lull_thread *leader = self->cycle->leader;
    lull_world_lock(leader);
    if (!self->cycle->state->aborted) {
        LULL_SET(leader->heap->world.watched_kinds, LULL_BLOCK_TRACKED);
        lull_handshake_locked(leader, kinds ? start_watching : stop_watching, NULL, false);
        if (!kinds) lull_queue_clear(self->evacuator.remembered);
        LULL_SET(leader->heap->world.watched_kinds, (uint16_t)kinds);
    }
    lull_world_unlock(leader->heap);
    return lull_cycle_poll(self->cycle);
}

static bool is_wanted(lull_defragmenter *self) {
    bool is_requested = __atomic_exchange_n(&self->is_requested, false, __ATOMIC_RELAXED);
    return may_defragment(self) &&
           (self->when != LULL_AUTO || is_requested || lull_is_fragmented(self));
}

bool lull_defragmenter_request(lull_defragmenter *self, uint64_t *freed_before) {
    uint64_t freed = LULL_GET(self->freed_bytes) + 1;
    if (!may_defragment(self) || freed == *freed_before ||
        LULL_GET(self->lists->bytes) < 2 * self->cycle->heap->blocks.size)
        return false;
    *freed_before = freed;
    LULL_SET(self->is_requested, true);
    return true;
}

bool lull_defragmenter_begin(lull_defragmenter *self) {
    self->next = 0;
    self->count = is_wanted(self) ? lull_free_lists_withdraw_sparse(self->lists, self->blocks) : 0;
    if (!self->count) return true;
    self->repeats_dropped = LULL_GET(self->cycle->heap->repeats_dropped);
    if (!watch(self, LULL_BLOCK_TRACKED)) return false;
    for (uint32_t i = 0; i < self->count; i++) lull_remsets_track(&self->remsets, self->blocks[i]);
    self->cycle->heap->marker->step = mark_and_remember;
    return true;
}

/* All that has been logged so far. A packet that is half added hides those behind it. */
static bool read_log(lull_defragmenter *self,
                     bool (*counts)(const lull_heap *, const lull_slot *)) {
    for (size_t left = LULL_GET(self->evacuator.remembered->length); left;) {
        left -= read_logged(self->cycle->heap, counts);
        if (!lull_cycle_poll(self->cycle)) return false;
    }
    return true;
}

/* The marker will see any other slot, if it is live. */
bool lull_defragmenter_sift_log(lull_defragmenter *self) {
    return !self->count ||
           (lull_cycle_handshake(self->cycle) && read_log(self, lull_is_black_slot));
}

static void set_aside(lull_defragmenter *self, uint32_t block) {
    lull_heap *heap = self->cycle->heap;
    lull_blocks *blocks = &heap->blocks;
    size_t live = lull_bitmap_bytes_set(heap->marks, lull_block_start(blocks, block), blocks->size);
    if (!live) lull_remsets_untrack(&self->remsets, block);
    if (!is_tracked(heap, block)) return;
    self->lists->holes[block].bytes = blocks->size - live;
    lull_clear_marks(heap, block);
    LULL_SET(blocks->table[block].born, LULL_ADD(blocks->clock, 1) + 1);
}

bool lull_defragmenter_set_aside(lull_defragmenter *self) {
    for (uint32_t i = 0; i < self->count; i++) {
        set_aside(self, self->blocks[i]);
        if (i % BLOCKS_PER_POLL == 0 && !lull_cycle_poll(self->cycle)) return false;
    }
    return true;
}

LULL_INLINE lull_span refill(lull_copier *copier, lull_span rest, size_t bytes) {
    return lull_free_lists_take_or_grow(copier->evacuator->heap->free_lists, copier->worker, rest,
                                        bytes);
}

LULL_INLINE void remember(lull_copier *copier, lull_slot *slot, lull_ref value, bool parallel) {
    if (slot) lull_remember(copier->evacuator->heap->remsets, slot, value, parallel);
}

static void evacuate(void *evacuator, unsigned worker) {
    lull_evacuate_loop(evacuator, worker, refill, remember);
}

/* A log that has dropped repeats, or a lent span, may hide a reference from the sets. */
static void choose_blocks(lull_defragmenter *self, lull_region_job *jobs) {
    const lull_heap *heap = self->cycle->heap;
    bool gives_up = heap->repeats_dropped != self->repeats_dropped || lull_lends_spans(heap);
    uint32_t count = 0;
    for (size_t work = 0; self->next < self->count; self->next++) {
        uint32_t block = self->blocks[self->next];
        if (gives_up || heap->blocks.table[block].pins) lull_remsets_untrack(&self->remsets, block);
        if (!is_tracked(heap, block)) continue;
        work += BLOCK_WORK + heap->blocks.size - self->lists->holes[block].bytes +
                (size_t)self->remsets.sets[block].slots * LULL_SLOT_WORK;
        if (count && work > lull_min(STEP_WORK, heap->settings.step_size * BLOCK_WORK)) break;
        jobs[count++] = (lull_region_job){block, lull_remsets_take(&self->remsets, block)};
    }
    self->evacuator.regions = jobs;
    self->evacuator.region_count = count;
}

static void take_step(lull_defragmenter *self, lull_pause *pause) {
    lull_region_job jobs[MOST_BLOCKS];
    choose_blocks(self, jobs);
    lull_evacuation_totals totals =
        lull_evacuate(&self->evacuator, pause, &(lull_block_list){0}, evacuate, 1);
    if (self->next == self->count) lull_evacuator_retire_spans(&self->evacuator);
    LULL_ADD(self->steps, 1);
    LULL_ADD(self->copied_bytes, totals.from_old);
    LULL_ADD(self->freed_bytes, totals.old_freed);
}

/* The handshake is reported as the thread's stall, so the account of phases is dropped. */
static void take_step_alone(lull_thread *thread, void *self) {
    LULL_SET(thread->heap->world.moves_in_handshake, true);
    take_step(self, &(lull_pause){thread->heap, thread});
    LULL_SET(thread->heap->world.moves_in_handshake, false);
}

static bool stop_for_a_step(lull_defragmenter *self) {
    lull_cycle *cycle = self->cycle;
    lull_heap *heap = cycle->heap;
    lull_yield_point(cycle, "defragment");
    lull_world_lock(cycle->leader);
    bool is_alone = heap->world.mutators == 1;
    if (is_alone && !cycle->state->aborted)
        lull_handshake_locked(cycle->leader, take_step_alone, self, false);
    lull_world_unlock(heap);
    lull_pause pause;
    if (!is_alone && lull_cycle_pause(cycle, &pause, "defragment")) {
        take_step(self, &pause);
        lull_pause_end(&pause);
    }
    return lull_cycle_poll(cycle);
}

static void expose_roots(lull_thread *thread, void *context) {
    lull_expose_tracked_roots(context, thread, thread->root_base, thread->mutator.root_top);
    lull_expose_tracked_host_roots(thread);
}

bool lull_defragmenter_finish(lull_defragmenter *self) {
    if (!self->count) return true;
    self->cycle->heap->marker->step = lull_marker_step;
    if (!lull_flight_handshake(self->cycle, 0, expose_roots, NULL) || !read_log(self, NULL))
        return false;
    self->sets_complete = true;
    while (self->next < self->count) {
        uint64_t start = lull_now_ns();
        if (!stop_for_a_step(self)) return false;
        lull_signal_raise(&self->cycle->state->relief);
        /* The mutators keep two thirds of the time. */
        lull_nap(self->cycle->leader, 2 * (lull_now_ns() - start));
        if (!lull_cycle_poll(self->cycle)) return false;
    }
    self->sets_complete = false;
    return watch(self, 0);
}

static void forget(void *context) {
    lull_defragmenter *self = context;
    self->sets_complete = false;
    self->cycle->heap->marker->step = lull_marker_step;
    lull_evacuator_retire_spans(&self->evacuator);
    lull_queue_clear(self->evacuator.remembered);
}

static void declare(void *context, lull_verifier *verifier) {
    lull_defragmenter *self = context;
    if (!self->sets_complete) return;
    verifier->remembered_kinds |= LULL_BLOCK_TRACKED;
    lull_declare_remembered_queue(verifier, self->evacuator.remembered);
}

bool lull_defragmenter_init(lull_defragmenter *self, lull_cycle *cycle, lull_free_lists *lists,
                            lull_queue *remembered) {
    lull_heap *heap = cycle->heap;
    self->cycle = cycle;
    self->lists = lists;
    remembered->stripe_count = 1; /* read_log counts on the order. */
    self->evacuator.watched_kinds = LULL_BLOCK_TRACKED;
    cycle->state->defragmenter = self;
    heap->up.slot_written = slot_written;
    return (self->blocks = lull_table_new(heap, heap->blocks.count * sizeof *self->blocks)) &&
           lull_remsets_init(&self->remsets, heap) &&
           lull_evacuator_init(&self->evacuator, heap, remembered, NULL) &&
           lull_space_add(heap, (lull_space){self, NULL, forget, declare}) &&
           lull_counter_publish(heap, "defragment_steps", &self->steps) &&
           lull_counter_publish(heap, "defragment_copied_bytes", &self->copied_bytes) &&
           lull_counter_publish(heap, "defragment_freed_bytes", &self->freed_bytes);
}
