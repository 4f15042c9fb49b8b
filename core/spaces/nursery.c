/* Allocating in a thread's nursery, and tenuring it. */
#include "spaces/nursery.h"
#include <lull/kit/detail/references.h>
#include <lull/kit/verifier.h>

/* All nurseries together take no more than this share of the heap. */
enum { HEAP_SHARE = 16 };

/* Packets of remembered slots: a collection is asked for at the first, and cannot wait past this.
 */
enum { PACKET_BUDGET = 8, MOST_PACKETS = 32 };

/* A marker that has just read a reference into the block must find it marked if it finds it old,
 * since the object may have been copied out meanwhile. Setting the kind releases the marks. */
static void tenure_block(lull_heap *heap, uint32_t index) {
    lull_blocks *blocks = &heap->blocks;
    char *start = lull_block_start(blocks, index);
    LULL_SET(blocks->table[index].born, LULL_ADD(blocks->clock, 1) + 1);
    if (lull_allocates_black_at(heap, start))
        lull_bitmap_set(heap->marks, start, blocks->size, true);
    lull_set_kind(blocks, index, LULL_BLOCK_OLD);
}

void lull_nursery_tenure_blocks(lull_nursery *self) {
    lull_heap *heap = self->thread->heap;
    LULL_ADD(heap->nurseries->tenured_bytes, (size_t)self->used.count << heap->blocks.shift);
    while (self->used.count) tenure_block(heap, lull_block_list_pop(&heap->blocks, &self->used));
    self->open = (lull_span){0};
}

/* On its thread, once nothing is young. */
void lull_nursery_close(lull_nursery *self) {
    lull_heap *heap = self->thread->heap;
    lull_nurseries *all = heap->nurseries;
    if (self->is_sole) {
        heap->up.flush_logs(self->thread);
        lull_queue_clear(all->remembered);
        if (all->sole == self) all->sole = NULL;
    }
    self->thread->mutator.watched_kinds &= (uint16_t)~LULL_BLOCK_YOUNG;
    self->open = (lull_span){0};
    self->allocated_bytes = 0;
    self->is_sole = self->is_full = self->is_overdrawn = false;
}

void lull_nursery_tenure(lull_thread *thread) {
    lull_nursery *self = thread->nursery;
    if (!self) return;
    bool is_sole = self->is_sole;
    enter(self);
    lull_nursery_tenure_blocks(self);
    lull_nursery_close(self);
    leave(self, is_sole);
}

void lull_nursery_escape(lull_thread *thread) {
    size_t bytes = thread->nursery->allocated_bytes;
    LULL_ADD(thread->heap->nurseries->escapes, 1);
    lull_nursery_tenure(thread);
    learn(thread->nursery, (lull_nursery_sample){bytes, bytes});
}

bool lull_nursery_admit_store(lull_thread *thread) {
    const lull_queue *remembered = thread->heap->nurseries->remembered;
    if (thread->nursery->is_sole && LULL_GET(remembered->length) < MOST_PACKETS) return true;
    lull_nursery_escape(thread);
    return false;
}

void lull_nursery_dissolve(lull_thread *thread) {
    lull_nursery *self = thread->nursery;
    lull_blocks *blocks = &thread->heap->blocks;
    lull_nursery_tenure(thread);
    while (self && self->spare.count)
        lull_blocks_free(blocks, lull_block_list_pop(blocks, &self->spare));
}

void lull_nursery_flush(lull_thread *thread, lull_flush_reason reason) {
    lull_nursery *self = thread->nursery;
    if (reason != LULL_FLUSH_FOR_DETACH || !self) return;
    lull_nursery_tenure(thread);
    self->used = self->spare;
    lull_nursery_tenure_blocks(self);
    lull_metadata_free(self);
    thread->nursery = NULL;
}

static lull_nursery *new_nursery(lull_thread *thread) {
    lull_nurseries *all = thread->heap->nurseries;
    lull_nursery *self = thread->nursery = lull_metadata_new(
        thread->heap, sizeof *self + most_updates(thread->heap) * sizeof *self->updates);
    if (!self) return NULL;
    self->thread = thread;
    self->evacuator.heap = thread->heap;
    self->evacuator.remembered = all->remembered;
    self->evacuator.work = (lull_work){thread->heap, &self->lane, 1};
    self->copier.evacuator = &self->evacuator;
    lull_stack_init(&self->copier.stack, &self->evacuator.work, 0);
    return self;
}

static size_t most_bytes(const lull_heap *heap) {
    return LULL_GET(heap->blocks.committed) / HEAP_SHARE / LULL_GET(heap->world.mutators);
}

/* Reference processing reads objects beside the mutators, so none may move meanwhile. Until its
 * next safepoint, a host may be filling old objects with no barrier. And remembered sets must see
 * every store. */
static bool may_open(const lull_nursery *self) {
    const lull_heap *heap = self->thread->heap;
    return !self->aside_bytes && !LULL_GET(heap->world.watched_kinds) &&
           !self->thread->may_not_collect &&
           !(self->thread->mutator.barriers & LULL_BARRIER_SNOOP) &&
           LULL_GET(heap->references->stage) < LULL_REFERENCES_CLEARING &&
           most_bytes(heap) >= heap->blocks.size;
}

static bool open_block(lull_nursery *self) {
    lull_blocks *blocks = &self->thread->heap->blocks;
    uint32_t index = lull_block_list_pop(blocks, &self->spare);
    if (index == LULL_NO_BLOCK) index = lull_blocks_take_high(blocks);
    if (index == LULL_NO_BLOCK) return false;
    lull_set_kind(blocks, index, LULL_BLOCK_YOUNG);
    lull_block_list_push(blocks, &self->used, index);
    self->open = lull_block_span(blocks, index);
    LULL_DECLARE_USED(self->open.cursor, blocks->size);
    return true;
}

/* A thread that attaches counts itself before it takes the lock, so one of the two sees the other.
 */
static void open_nursery(lull_nursery *self) {
    lull_thread *thread = self->thread;
    lull_heap *heap = thread->heap;
    lull_nurseries *all = heap->nurseries;
    size_t wanted = is_adaptive(self) ? lull_nursery_size(&self->sizing) : all->bytes;
    self->budget = lull_min(wanted, most_bytes(heap));
    if (!open_block(self)) return;
    /* An old TLAB may be filled with no barrier, so the thread must have none beside a nursery. */
    lull_take_back_span(thread);
    thread->mutator.watched_kinds = LULL_BLOCK_YOUNG;
    if (LULL_GET(heap->world.mutators) > 1) return;
    lull_lock_take(&all->lock);
    if ((self->is_sole = LULL_GET(heap->world.mutators) == 1)) all->sole = self;
    lull_lock_drop(&all->lock);
}

/* Empty if the nursery is full, or is not open. */
static lull_span cut_span(lull_nursery *self, size_t min_bytes, size_t max_bytes) {
    bool is_sole = self->is_sole;
    lull_span span = {0};
    enter(self);
    if (!self->used.count) {
        lull_nursery_close(self);
    } else if (self->allocated_bytes >= self->budget ||
               (lull_span_bytes(self->open) < min_bytes && !open_block(self))) {
        self->is_full = true;
    } else {
        size_t left = lull_round_up(self->budget - self->allocated_bytes, LULL_KIB);
        span = lull_span_cut(&self->open, lull_clamp(left, min_bytes, max_bytes));
        self->allocated_bytes += lull_span_bytes(span);
        self->is_full = false;
    }
    leave(self, is_sole);
    return span;
}

lull_span lull_nursery_refill(lull_thread *thread, size_t min_bytes, size_t max_bytes) {
    lull_nursery *self = thread->nursery;
    if (LULL_UNLIKELY(!self) && (!thread->heap->nurseries->bytes || !(self = new_nursery(thread))))
        return lull_free_lists_refill_thread(thread, min_bytes, max_bytes);
    if (!is_open(self) && may_open(self)) open_nursery(self);
    if (is_open(self)) {
        lull_span span = cut_span(self, min_bytes, max_bytes);
        if (span.cursor || self->is_full) return span;
    }
    lull_span span = lull_free_lists_refill_thread(thread, min_bytes, max_bytes);
    self->aside_bytes = lull_minus(self->aside_bytes, lull_span_bytes(span));
    return span;
}

bool lull_nursery_is_full(const lull_thread *thread) {
    return thread->nursery && thread->nursery->is_full;
}

void lull_nursery_overdraw(lull_thread *thread) {
    lull_nursery *self = thread->nursery;
    if (self->is_overdrawn) {
        lull_nursery_tenure(thread);
        return;
    }
    self->is_overdrawn = true;
    self->budget *= 2;
}

static void tenure_sole(lull_heap *heap) {
    lull_nurseries *all = heap->nurseries;
    lull_lock_take(&all->lock);
    if (all->sole) lull_nursery_tenure_blocks(all->sole);
    all->sole = NULL;
    lull_lock_drop(&all->lock);
}

/* The compaction takes the blocks, spare ones too. */
static void forget(void *context) {
    lull_heap *heap = context;
    LULL_EACH_THREAD (thread, heap) {
        lull_nursery *self = thread->nursery;
        if (!self) continue;
        self->used = self->spare = (lull_block_list){0};
        lull_nursery_close(self);
    }
}

/* Only the sole nursery may be referred to from outside. */
static void declare(void *context, lull_verifier *verifier) {
    const lull_nurseries *all = ((const lull_heap *)context)->nurseries;
    verifier->remembered_kinds |= LULL_BLOCK_YOUNG;
    if (all->sole) lull_declare_remembered_queue(verifier, all->remembered);
}

bool lull_nurseries_init(lull_nurseries *all, lull_free_lists *old, lull_queue *remembered) {
    lull_heap *heap = old->heap;
    heap->nurseries = all;
    heap->up.mutator_attached = tenure_sole;
    all->remembered = remembered;
    remembered->budget = PACKET_BUDGET;
    return lull_space_add(heap, (lull_space){heap, NULL, forget, declare}) &&
           lull_counter_publish(heap, "nursery_collections", &all->collections) &&
           lull_counter_publish(heap, "nursery_collections_undone", &all->undone) &&
           lull_counter_publish(heap, "nursery_copied_bytes", &all->copied_bytes) &&
           lull_counter_publish(heap, "nursery_died_bytes", &all->died_bytes) &&
           lull_counter_publish(heap, "nursery_tenured_bytes", &all->tenured_bytes) &&
           lull_counter_publish(heap, "nursery_escapes", &all->escapes);
}
