/* Reference objects and their queues. */
#include "library/built_in.h"

lull_reference *lull_new_reference(lull_mutator *m, lull_built_in kind, lull_ref referent,
                                   lull_ref queue, lull_ref value) {
    lull_root *kept = lull_frame_push(m, 3);
    if (!kept) return NULL;
    lull_root_set(m, &kept[0], referent);
    lull_root_set(m, &kept[1], queue);
    lull_root_set(m, &kept[2], value);
    lull_reference *fresh = lull_alloc(m, built_in(m, kind));
    lull_frame_pop(m, kept);
    if (!fresh) return NULL;
    if (!LULL_GET(references_of(m)->in_use)) LULL_SET(references_of(m)->in_use, true);
    lull_init(m, fresh, &fresh->referent, lull_root_get(&kept[0]));
    lull_init(m, fresh, &fresh->queue, lull_root_get(&kept[1]));
    lull_init(m, fresh, &fresh->value, lull_root_get(&kept[2]));
    return fresh;
}

static bool is_queue_or_null(lull_mutator *m, lull_ref queue) {
    return !queue || lull_has_type(queue, built_in(m, LULL_QUEUE_TYPE)) ||
           lull_fail(&lull_thread_of(m)->error, LULL_INVALID,
                     "a reference's queue must come from lull_reference_queue_new");
}

lull_ref lull_reference_new(lull_mutator *m, lull_strength strength, lull_ref referent,
                            lull_ref queue, lull_ref value) {
    static const lull_built_in kinds[] = {[LULL_SOFT] = LULL_SOFT_TYPE,
                                          [LULL_WEAK] = LULL_WEAK_TYPE,
                                          [LULL_PHANTOM] = LULL_PHANTOM_TYPE};
    if ((unsigned)strength >= LULL_COUNT_OF(kinds)) {
        lull_fail(&lull_thread_of(m)->error, LULL_INVALID, "%d is no strength of a reference",
                  (int)strength);
        return NULL;
    }
    lull_reference *fresh = is_queue_or_null(m, queue)
                                ? lull_new_reference(m, kinds[strength], referent, queue, value)
                                : NULL;
    if (fresh && strength == LULL_SOFT) fresh->word = lull_now_ns();
    return fresh;
}

lull_ref lull_ephemeron_new(lull_mutator *m, lull_ref key, lull_ref queue, lull_ref value) {
    if (!is_queue_or_null(m, queue)) return NULL;
    if (!LULL_GET(references_of(m)->has_ephemerons))
        LULL_SET(references_of(m)->has_ephemerons, true);
    /* No marking lists this ephemeron before the next pause or handshake, which orders these. */
    if (lull_is_object(key) && !(lull_header_of(key) & LULL_HEADER_NOTABLE))
        __atomic_fetch_or(&((lull_header *)key)->bits, LULL_HEADER_NOTABLE, __ATOMIC_RELAXED);
    return lull_new_reference(m, LULL_EPHEMERON_TYPE, key, queue, key ? value : NULL);
}

static bool is_kind(lull_ref reference, lull_built_in kind) {
    return lull_header_type(lull_header_of(reference)) == kind;
}

lull_ref lull_peek(lull_mutator *m, lull_reference *reference, bool keeps) {
    lull_references *refs = references_of(m);
    for (;;) {
        lull_weak_read read = lull_begin_weak_read(refs);
        lull_interleave("weak-load");
        lull_ref referent = lull_load(m, &reference->referent);
        lull_interleave("weak-load");
        if ((!read.clearing && (read.closing == LULL_OPEN || !keeps)) ||
            !lull_is_unreached(lull_heap_of(m), referent))
            return referent;
        if (read.clearing) return is_kind(reference, LULL_PHANTOM_TYPE) && !keeps ? referent : NULL;
        /* Logged, or reading the value of a dead key could reopen the marking for ever. */
        if (LULL_CAS(refs->closing, read.closing, LULL_OPEN))
            return lull_load_weak(m, &reference->referent);
    }
}

lull_ref lull_reference_get(lull_mutator *m, lull_ref reference) {
    lull_reference *self = reference;
    if (is_kind(self, LULL_PHANTOM_TYPE) || !lull_peek(m, self, true)) return NULL;
    if (is_kind(self, LULL_SOFT_TYPE)) {
        uint64_t now = LULL_GET(references_of(m)->clock_ns);
        if (LULL_GET(self->word) < now) LULL_SET(self->word, now);
    }
    return lull_load_weak(m, &self->referent);
}

lull_ref lull_reference_value(lull_mutator *m, lull_ref reference) {
    lull_reference *self = reference;
    if (is_kind(self, LULL_EPHEMERON_TYPE) && !lull_peek(m, self, true)) return NULL;
    return lull_load_weak(m, &self->value);
}

bool lull_reference_refers_to(lull_mutator *m, lull_ref reference, lull_ref referent) {
    return lull_peek(m, reference, false) == referent;
}

/* The barrier would bring the referent back, so a dead one must not meet it. A weak one that reads
 * as cleared is the collector's to queue. */
void lull_reference_clear(lull_mutator *m, lull_ref reference) {
    lull_reference *self = reference;
    lull_ref referent = lull_peek(m, self, true);
    bool late = !referent || LULL_ACQUIRE(references_of(m)->stage) >= LULL_REFERENCES_CLEARING;
    if (is_kind(self, LULL_PHANTOM_TYPE) && late) {
        LULL_SET(self->referent.raw, NULL);
    } else if (referent) {
        if (is_kind(self, LULL_EPHEMERON_TYPE)) lull_store(m, self, &self->value, NULL);
        lull_store(m, self, &self->referent, NULL);
    }
}

lull_ref lull_reference_queue_new(lull_mutator *m) {
    return lull_alloc(m, built_in(m, LULL_QUEUE_TYPE));
}

lull_reference *lull_dequeue(lull_mutator *m, lull_ref holder, lull_slot *first) {
    for (lull_ref taken = lull_load(m, first); taken;) {
        lull_reference *reference = taken;
        lull_interleave("dequeue");
        if (!lull_compare_and_swap(m, holder, first, &taken, lull_load(m, &reference->next)))
            continue;
        lull_store(m, reference, &reference->next, NULL);
        return reference;
    }
    return NULL;
}

lull_ref lull_reference_queue_poll(lull_mutator *m, lull_ref queue) {
    return lull_dequeue(m, queue, &((lull_reference_queue *)queue)->first);
}
