/* Marking a hosted model's weak vectors, and clearing them.
 *
 * A vector whose value is unmarked waits, in a chain, for the stride of one unmarked key. It joins
 * the chain and then reads the mark; a marker sets the mark and then reads the chain. All four
 * accesses are sequentially consistent, so one of the two sees the other. */
#include "tracing/references/discovery.h"

enum { KEYS_PER_STEP = 2048, KEYS_PER_VECTOR = 8 /* What fetching a vector costs. */ };

#define ONLY_KEY ((uintptr_t)1)

static lull_ref first_unreached(const lull_heap *heap, lull_slots keys) {
    for (const lull_slot *slot = keys.first; slot < keys.end; slot++) {
        lull_ref key = lull_slot_read(slot);
        if (lull_is_unreached(heap, key)) return key;
    }
    return NULL;
}

/* Returns the key's object if it has been marked meanwhile, and so may have missed the vector. */
static lull_ref grey_value_or_wait(const lull_heap *heap, lull_ref vector, lull_stack *stack) {
    lull_weak_vector parts = lull_weak_vector_of(vector);
    lull_ref value = lull_slot_read(parts.value);
    if (!lull_is_unreached(heap, value)) return NULL;
    lull_ref key = first_unreached(heap, parts.keys);
    if (!key) {
        grey(heap, stack, value);
        return NULL;
    }
    key = lull_object_of(key);
    if (!LULL_GET(heap->references->has_waiters)) LULL_SET(heap->references->has_waiters, true);
    void **chain = lull_waiters_near(heap, key), *next = LULL_GET(*chain);
    do *parts.link = next;
    while (!LULL_CAS(*chain, next, vector));
    uint64_t marks = __atomic_load_n(lull_bitmap_word(heap->marks, key), __ATOMIC_SEQ_CST);
    return marks >> lull_bitmap_bit(key) & 1 ? key : NULL;
}

/* Puts the chain of the object's stride, which is now the caller's, before `rest`. */
static lull_ref take_waiters(const lull_heap *heap, lull_ref object, lull_ref rest) {
    lull_ref first = __atomic_exchange_n(lull_waiters_near(heap, object), NULL, __ATOMIC_SEQ_CST);
    void **end = &first;
    while (rest && *end) end = lull_weak_vector_of(*end).link;
    if (rest) *end = rest;
    return first;
}

void lull_wake_vectors(const lull_heap *heap, lull_ref object, lull_stack *stack) {
    for (lull_ref rest = take_waiters(heap, object, NULL); rest;) {
        lull_ref vector = rest;
        rest = *lull_weak_vector_of(vector).link;
        lull_ref missed = grey_value_or_wait(heap, vector, stack);
        if (missed) rest = take_waiters(heap, missed, rest);
    }
}

/* The list has pairs: a vector, and the first of its keys that is yet to be cleaned, or the only
 * one with ONLY_KEY added. */
bool lull_references_visit(const lull_heap *heap, lull_ref object, lull_stack *stack,
                           lull_discovered *discovered, bool shared) {
    (void)shared;
    if (LULL_GET(heap->references->stage) != LULL_REFERENCES_DISCOVERING) return false;
    lull_discovered_add(heap, discovered, LULL_WEAK_LIST, object);
    lull_discovered_add(heap, discovered, LULL_WEAK_LIST, lull_weak_vector_of(object).keys.first);
    lull_ref missed = grey_value_or_wait(heap, object, stack);
    if (missed) lull_wake_vectors(heap, missed, stack);
    return true;
}

/* A mutator cleans before it writes, so under the lock a dead key means that the value is the old
 * one. The value goes first, so whoever sees no dead key sees that it has gone. */
void lull_weak_vector_clean(const lull_heap *heap, lull_slot *value, lull_slots keys) {
    if (!first_unreached(heap, keys)) return;
    lull_references *refs = heap->references;
    lull_lock *lock = &refs->waiter_locks[(uintptr_t)value / 64 % LULL_TABLE_LOCKS].lock;
    size_t cleared = 0;
    lull_lock_take(lock);
    for (lull_slot *key = keys.first; key < keys.end; key++) {
        if (!lull_is_unreached(heap, lull_slot_read(key))) continue;
        LULL_SET(value->raw, NULL);
        LULL_RELEASE(key->raw, NULL); /* Pairs with lull_slot_read. */
        cleared++;
    }
    lull_lock_drop(lock);
    LULL_ADD(refs->cleared, cleared);
}

void lull_list_late_keys(lull_heap *heap) {
    lull_references *refs = heap->references;
    if (LULL_GET(refs->stage) == LULL_REFERENCES_STRONG) lull_queue_clear(&refs->late_keys);
    lull_discovered discovered = {0};
    for (lull_packet *pairs; (pairs = lull_queue_pop(&refs->late_keys));
         lull_packet_free(heap, pairs))
        for (size_t i = 0; i < pairs->count; i += 2) {
            lull_ref vector = (lull_ref)pairs->items[i];
            lull_slot *key = (lull_slot *)pairs->items[i + 1];
            unsigned kind = lull_kind_at(&heap->blocks, vector);
            if (kind & LULL_BLOCK_CONDEMNED) continue;
            if (kind & LULL_BLOCK_YOUNG) {
                lull_weak_vector_clean(heap, lull_weak_vector_of(vector).value,
                                       (lull_slots){key, key + 1});
                continue;
            }
            lull_discovered_add(heap, &discovered, LULL_WEAK_LIST, vector);
            lull_discovered_add(heap, &discovered, LULL_WEAK_LIST, (char *)key + ONLY_KEY);
        }
    lull_discovered_flush(heap, &discovered);
}

size_t lull_work_of_stage(lull_heap *heap, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    lull_pile *list = &heap->references->lists[LULL_WEAK_LIST];
    lull_packet *pairs = lull_pile_pop(list);
    if (!pairs) return 0;
    size_t effort = 0;
    for (size_t i = 0; i < pairs->count; i += 2) __builtin_prefetch((void *)pairs->items[i], 1);
    while (pairs->count && effort < KEYS_PER_STEP) {
        uintptr_t *pair = &pairs->items[pairs->count - 2];
        lull_weak_vector parts = lull_weak_vector_of((lull_ref)pair[0]);
        lull_slot *first = (lull_slot *)(pair[1] & ~ONLY_KEY);
        lull_slot *end = pair[1] & ONLY_KEY ? first + 1 : parts.keys.end;
        size_t count = lull_min((size_t)(end - first), KEYS_PER_STEP);
        lull_interleave("reference");
        lull_weak_vector_clean(heap, parts.value, (lull_slots){first, first + count});
        effort += KEYS_PER_VECTOR + count;
        pair[1] = (uintptr_t)(first + count);
        if (first + count == end) pairs->count -= 2;
    }
    if (pairs->count)
        lull_pile_push(list, pairs);
    else
        lull_packet_free(heap, pairs);
    return effort * sizeof(lull_slot);
}
