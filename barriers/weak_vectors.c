/* The mutator's end of weak vectors. It follows the stages in <lull/kit/references.h>. */
#include "logs.h"
#include "spaces/spaces.h"
#include <lull/access.h>
#include <lull/kit/detail/references.h>
#include <lull/weak_vectors.h>

lull_ref lull_weak_peek(lull_mutator *m, lull_ref vector, lull_slot *slot) {
    const lull_heap *heap = lull_thread_of(m)->heap;
    bool clearing = lull_begin_weak_read(heap->references).clearing;
    lull_interleave("weak-load");
    if (LULL_UNLIKELY(clearing)) {
        lull_weak_vector parts = lull_weak_vector_of(vector);
        lull_weak_vector_clean(heap, parts.value,
                               slot == parts.value ? parts.keys : (lull_slots){slot, slot + 1});
    }
    return lull_slot_read(slot);
}

bool lull_weak_keep(lull_mutator *m, lull_ref peeked) {
    const lull_heap *heap = lull_thread_of(m)->heap;
    if (!(m->barriers & (LULL_BARRIER_SNAPSHOT | LULL_BARRIER_HOOK_STORE))) return true;
    for (;;) {
        lull_weak_read read = lull_begin_weak_read(heap->references);
        lull_interleave("weak-load");
        if (read.clearing) return !lull_is_unreached(heap, peeked);
        if (read.closing == LULL_OPEN || !lull_is_unreached(heap, peeked) ||
            LULL_CAS(heap->references->closing, read.closing, LULL_OPEN))
            break;
    }
    lull_load_weak(m, &(lull_slot){peeked});
    return true;
}

lull_ref lull_weak_get(lull_mutator *m, lull_ref vector, lull_slot *slot) {
    lull_ref held = lull_weak_peek(m, vector, slot);
    return held && lull_weak_keep(m, held) ? held : NULL;
}

static void store(lull_mutator *m, lull_ref vector, lull_slot *slot, lull_ref value) {
    lull_thread *thread = lull_thread_of(m);
    const lull_queue *logged = &thread->heap->references->weak_slots;
    if (!lull_is_young(m, value) || lull_block_kind_at(m, vector) & LULL_BLOCK_YOUNG ||
        thread->nursery) {
        LULL_SET(slot->raw, NULL); /* No barrier is to keep what it held. */
        if (value) lull_store(m, vector, slot, value);
        return;
    }
    LULL_RELEASE(slot->raw, value); /* Pairs with lull_slot_read. */
    if (lull_log_weak_slot(thread->heap, &thread->logs[WEAK_LOG], vector, slot) &&
        LULL_GET(logged->length) > logged->budget)
        lull_request_collection(thread);
}

static bool is_in_nursery(lull_mutator *m, lull_ref vector) {
    return lull_thread_of(m)->nursery && lull_block_kind_at(m, vector) & LULL_BLOCK_YOUNG;
}

/* A marking's barriers would keep the key, and perhaps its neighbours. Returns false if the store
 * is still to be made. */
static bool store_beside_marking(lull_mutator *m, lull_ref vector, lull_slot *slot, lull_ref key) {
    lull_thread *thread = lull_thread_of(m);
    const lull_heap *heap = thread->heap;
    if (LULL_ACQUIRE(heap->references->stage) == LULL_REFERENCES_STRONG || !lull_is_object(key))
        return false;
    /* The collector cannot be told of a slot that may move beside it, so the key is kept. */
    if (is_in_nursery(m, vector)) {
        LULL_SET(slot->raw, lull_weak_keep(m, key) ? key : NULL);
        return true;
    }
    if (lull_is_unreached(heap, key))
        lull_log_late_key(heap, &thread->logs[LATE_KEY_LOG], vector, slot);
    if (lull_block_kind_at(m, key) & (LULL_BLOCK_YOUNG | LULL_BLOCK_TRACKED) ||
        m->barriers & (LULL_BARRIER_HOOK_STORE | LULL_BARRIER_FIELDS))
        return false;
    LULL_RELEASE(slot->raw, key); /* Pairs with lull_slot_read. */
    return true;
}

void lull_weak_set(lull_mutator *m, lull_ref vector, lull_slot *slot, lull_ref value) {
    lull_references *refs = lull_thread_of(m)->heap->references;
    lull_slot *its_value = lull_weak_vector_of(vector).value;
    if (!LULL_GET(refs->in_use)) LULL_SET(refs->in_use, true);
    if (slot == its_value && !LULL_GET(refs->has_ephemerons)) LULL_SET(refs->has_ephemerons, true);
    /* A dead key takes the value with it first. Once the marking has ended, that cannot be left to
     * the collector, which would take the new value. */
    bool is_marking = LULL_ACQUIRE(refs->stage) == LULL_REFERENCES_DISCOVERING;
    lull_weak_peek(m, vector, slot);
    if (slot != its_value && is_marking) {
        /* The marker may have the value waiting for the key that is being replaced. */
        lull_ref kept = lull_weak_get(m, vector, its_value);
        if (!kept) lull_weak_peek(m, vector, its_value); /* The marking may just have ended. */
        if (kept && !lull_is_young(m, kept)) lull_store(m, vector, its_value, kept);
    }
    if (slot == its_value || !store_beside_marking(m, vector, slot, value))
        store(m, vector, slot, value);
}

void lull_weak_copy(lull_mutator *m, lull_ref to_vector, lull_slot *to, lull_ref from_vector,
                    lull_slot *from) {
    const lull_heap *heap = lull_thread_of(m)->heap;
    lull_ref key = lull_weak_peek(m, from_vector, from);
    /* Unlike a key that the thread holds, this one may be dead, and a young vector would keep it.
     */
    if (is_in_nursery(m, to_vector) &&
        LULL_ACQUIRE(heap->references->stage) != LULL_REFERENCES_STRONG &&
        lull_is_unreached(heap, key))
        lull_nursery_escape(lull_thread_of(m));
    lull_weak_set(m, to_vector, to, key);
}
