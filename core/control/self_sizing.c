/* A heap that sizes itself. A marking is due when the old generation has grown by the headroom that
 * the balance allows. The heap's size follows from that, and is no limit: it grows on demand. */
#include "control/sizing.h"
#include "platform/machine/machine.h"
#include <lull/kit/detail/references.h>
#include <sys/resource.h>

#define OTHER_ADDRESSES ((LULL_HOSTED_MODEL ? 512 : 4096) * LULL_MIB)
enum { ADDRESSES_PER_HEAP_BYTE = 6 };

static uint64_t grown_bytes(const lull_heap *heap) {
    const lull_young *young = heap->young;
    return young ? LULL_GET(young->promoted_bytes) + LULL_GET(young->pretenured_bytes)
                 : lull_cycle_growth(heap, heap->cycle);
}

/* What may be added while a cycle runs, before the mutators are made to help it. */
static size_t overshoot(const lull_heap *heap) {
    return heap->cycle ? LULL_GET(heap->parts.sizing->headroom) / 2 + LULL_LEAST_HEADROOM : 0;
}

/* Side tables and pools reserve several times the heap's addresses. */
static size_t addressable_bytes(void) {
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return lull_max(lull_minus(limit.rlim_cur, OTHER_ADDRESSES) / ADDRESSES_PER_HEAP_BYTE,
                    LULL_MIB);
}

void lull_self_sizing_choose_limits(lull_heap *heap) {
    lull_heap_settings *settings = &heap->settings;
    heap->sizes_itself = true;
    settings->bytes =
        lull_min(lull_min(heap->parts.machine->memory_bytes, LULL_TIB), addressable_bytes());
    if (settings->block_bytes == LULL_AUTO) settings->block_bytes = 64 * LULL_KIB;
    if (settings->initial_bytes == LULL_AUTO)
        settings->initial_bytes = lull_min(3 * LULL_LEAST_HEADROOM, settings->bytes);
}

static void allow_headroom(lull_heap *heap) {
    lull_sizing *self = heap->parts.sizing;
    /* Holes cannot be given back, so filling them costs no memory. Some are too small. */
    size_t holes = lull_spare_bytes(heap);
    LULL_SET(self->headroom, lull_max(lull_balanced_headroom(&self->balance), holes / 4 * 3));
    size_t wanted = self->balance.live_bytes + self->headroom + overshoot(heap);
    if (wanted > LULL_GET(heap->blocks.committed))
        lull_heap_resize(heap, wanted);
    else
        lull_heap_shrink(heap, wanted);
}

void lull_heap_trade_memory(lull_mutator *m, size_t spare_bytes, unsigned most_percent) {
    lull_heap *heap = lull_heap_of(m);
    if (!heap->sizes_itself) return;
    lull_sizing *self = heap->parts.sizing;
    lull_lock_take(&self->lock);
    self->balance.spare_bytes = lull_min(spare_bytes, heap->blocks.capacity / 4);
    self->balance.most_percent = most_percent;
    if (lull_balanced_headroom(&self->balance) > self->headroom) allow_headroom(heap);
    lull_lock_drop(&self->lock);
}

void lull_self_sizing_note_start(lull_heap *heap) {
    lull_sizing *self = heap->parts.sizing;
    LULL_SET(self->grown_at_start, grown_bytes(heap));
}

void lull_self_sizing_learn(lull_heap *heap) {
    lull_sizing *self = heap->parts.sizing;
    uint64_t now = lull_now_ns(), fulls = LULL_GET(heap->stats.collections.full);
    lull_lock_take(&self->lock);
    if (fulls != self->full_collections) lull_self_sizing_note_start(heap);
    lull_balance_learn(
        &self->balance,
        (lull_marking_sample){.grown_bytes = lull_minus(self->grown_at_start, self->grown_before),
                              .live_bytes = LULL_GET(heap->stats.live_bytes),
                              .elapsed_ns = now - self->balanced_ns,
                              .marking_ns = LULL_GET(heap->references->marking_ns)});
    self->grown_before = self->grown_at_start;
    self->balanced_ns = now;
    self->full_collections = fulls;
    allow_headroom(heap);
    lull_lock_drop(&self->lock);
}

/* Room for all that is young to survive, for the next eden, and for a cycle that starts now. */
void lull_self_sizing_make_room(lull_heap *heap) {
    size_t size = heap->blocks.committed, free = lull_free_bytes(&heap->blocks);
    size_t wanted = size / 32 + (lull_cycle_is_running(heap->cycle) ? 0 : overshoot(heap));
    if (heap->young) wanted += heap->young->held + 2 * heap->young->wanted_bytes;
    if (free < wanted) lull_heap_resize(heap, size + wanted - free + size / 32);
}

bool lull_self_sizing_wants_cycle(const lull_heap *heap, lull_occupancy now) {
    const lull_sizing *self = heap->parts.sizing;
    /* Until the last marking has been learnt from, the headroom is that of the one before. */
    return now.headroom <= overshoot(heap) / 4 ||
           (lull_markings_ended(heap) == LULL_GET(self->markings_at_resize) &&
            lull_minus(grown_bytes(heap), LULL_GET(self->grown_at_start)) >=
                LULL_GET(self->headroom));
}
