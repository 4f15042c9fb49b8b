/* What mutators do: allocate, and log births and changes. */
#include "refcount.h"
#include <lull/access.h>

_Static_assert(LULL_PACKET_ITEMS % 2 == 0, "a slot and its old value must share a packet");

static bool epoch_admits_more(refcount *gc) {
    if (LULL_GET(gc->allocated_bytes) < gc->epoch_bytes) return true;
    LULL_SET(gc->epoch_is_over, true);
    return false;
}

void lull_refcount_flush_births(refcount *gc, refcount_thread *own) {
    if (own->births) lull_pile_push(&gc->births, own->births);
    own->births = NULL;
}

LULL_INLINE void log_birth(lull_heap *heap, refcount_thread *own, const void *object) {
    if (LULL_UNLIKELY(!own->births)) own->births = lull_packet_new(heap);
    own->births->items[own->births->count++] = (uintptr_t)object;
    if (LULL_UNLIKELY(own->births->count == LULL_PACKET_ITEMS))
        lull_refcount_flush_births(heap->state, own);
}

static char *refill_and_take(lull_thread *thread, size_t bytes) {
    refcount *gc = thread->heap->state;
    if (!thread->own_data) thread->own_data = lull_metadata_new(gc->heap, sizeof(refcount_thread));
    refcount_thread *own = thread->own_data;
    if (!own || !epoch_admits_more(gc)) return NULL;
    size_t taken = lull_malloc_refill(&gc->space, &own->cache, bytes);
    if (!taken) LULL_SET(gc->ran_out, true);
    LULL_ADD(gc->allocated_bytes, taken);
    return lull_malloc_take(&own->cache, bytes);
}

/* A span is one object, because each is freed by itself. */
lull_span lull_refcount_allocate(lull_thread *thread, size_t bytes, size_t max_bytes) {
    (void)max_bytes;
    refcount_thread *own = thread->own_data;
    char *object = LULL_LIKELY(own) ? lull_malloc_take(&own->cache, bytes) : NULL;
    if (LULL_UNLIKELY(!object) && !(object = refill_and_take(thread, bytes))) return (lull_span){0};
    log_birth(thread->heap, thread->own_data, object);
    return (lull_span){object, object + bytes};
}

/* The framework takes the blocks, and does not say if it could not. */
bool lull_refcount_admit_large(lull_heap *heap, size_t bytes) {
    refcount *gc = heap->state;
    if (bytes > lull_free_bytes(&heap->blocks)) LULL_SET(gc->ran_out, true);
    return epoch_admits_more(gc);
}

void lull_refcount_log_large(lull_heap *heap, lull_ref object) {
    refcount *gc = heap->state;
    lull_packet *birth = lull_packet_new(heap);
    birth->items[birth->count++] = (uintptr_t)object;
    lull_pile_push(&gc->births, birth);
    LULL_ADD(gc->allocated_bytes, lull_size_at(heap, object));
}

void lull_refcount_adopt_large(lull_heap *heap, lull_ref object) {
    lull_adopt_large_old(heap, object);
    lull_refcount_log_large(heap, object);
}

/* Of the threads that race to change a slot, the one that sets its bit logs it. That thread read
 * the slot before its release, and every other stores only after an acquire that saw the bit. So
 * what is logged is what the slot held when the epoch began. */
static void log_first_change(lull_thread *thread, lull_slot *slot, uint64_t bit) {
    refcount *gc = thread->heap->state;
    lull_ref old = lull_slot_read(slot);
    lull_interleave("log-slot");
    if (__atomic_fetch_or(lull_bitmap_word(gc->logged, slot), bit, __ATOMIC_ACQ_REL) & bit) return;
    lull_log_append(&thread->own_log, &gc->changes, slot);
    if (lull_log_append(&thread->own_log, &gc->changes, old) &&
        LULL_GET(gc->changes.length) > gc->changes.budget)
        lull_request_collection(thread);
}

LULL_INLINE bool is_new(const refcount *gc, lull_ref holder) {
    return holder && *count_of(gc, holder) == COUNT_NEW;
}

LULL_INLINE void before_change(lull_thread *thread, lull_ref holder, lull_slot *slot) {
    const refcount *gc = thread->heap->state;
    if (is_new(gc, holder)) return;
    uint64_t bit = UINT64_C(1) << lull_bitmap_bit(slot);
    /* Pairs with the release in log_first_change. */
    if (!(LULL_ACQUIRE(*lull_bitmap_word(gc->logged, slot)) & bit))
        log_first_change(thread, slot, bit);
}

void lull_refcount_store(lull_thread *thread, lull_ref holder, lull_slot *slot, lull_ref value,
                         bool initialising) {
    if (!initialising) before_change(thread, holder, slot);
    LULL_RELEASE(slot->raw, value); /* Pairs with the acquire in lull_load. */
}

/* If the swap fails, the pause finds the slot as it was logged, and does nothing. */
bool lull_refcount_compare_and_swap(lull_thread *thread, lull_ref holder, lull_slot *slot,
                                    lull_ref *expected, lull_ref desired) {
    before_change(thread, holder, slot);
    return LULL_CAS(slot->raw, *expected, desired);
}

void lull_refcount_copy(lull_thread *thread, lull_ref holder, lull_slot *to, lull_slot *from,
                        size_t count) {
    if (!is_new(thread->heap->state, holder))
        for (size_t i = 0; i < count; i++) before_change(thread, holder, &to[i]);
    lull_copy_and_watch(&thread->mutator, to, from, count);
}

void lull_refcount_flush(lull_thread *thread, lull_flush_reason reason) {
    refcount *gc = thread->heap->state;
    refcount_thread *own = thread->own_data;
    lull_log_flush(&thread->own_log, &gc->changes);
    if (reason != LULL_FLUSH_FOR_DETACH || !own) return;
    lull_refcount_flush_births(gc, own);
    lull_malloc_flush(&gc->space, &own->cache);
    lull_metadata_free(own);
    thread->own_data = NULL;
}
