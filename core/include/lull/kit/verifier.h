/* The verifier traces the heap with its own marks, with the world stopped. It always checks that
 * each reference leads to a well-formed object that overlaps no other. A collector's
 * `declare_invariants` hook adds the rest. */
#ifndef LULL_KIT_VERIFIER_H
#define LULL_KIT_VERIFIER_H

#include <lull/kit/heap.h>

struct lull_verifier {
    lull_heap *heap;

    /* A reference from outside the young generation into another block of these kinds must be in
     * a slot that was declared remembered, or in a root above its stack's watermark. */
    unsigned remembered_kinds;

    /* Incremental update: a marked old object or a root table may refer to an unmarked old object
     * only if the slot or its referent was declared grey. */
    bool black_never_hides_white;

    /* Each reachable old object in a block born up to this time must be marked. */
    uint64_t marked_until;

    /* A concurrent copier's: a slot may still refer to the original of a condemned object. */
    bool follows_forwarding;

    /* With colours: the object that a slot's word leads to. It changes nothing. */
    lull_ref (*decode)(const lull_heap *heap, lull_ref word);

    /* After a failure: the holder and the referent of the slot at fault, if there was one. */
    lull_ref culprits[2];

    lull_bitmap starts, extents, remembered, grey;
    struct lull_edge *stack;
    size_t depth;
    lull_error error;
};

void lull_declare_remembered(lull_verifier *verifier, const lull_slot *slot);
void lull_declare_remembered_queue(lull_verifier *verifier, lull_queue *slots);
void lull_declare_grey(lull_verifier *verifier, const void *slot_or_object);

/* No reachable object may overlap it. */
void lull_declare_free(lull_verifier *verifier, const void *start, size_t bytes);

/* Reports a broken invariant that the hook found by itself. Only the first report is kept. */
void lull_verifier_fail(lull_verifier *verifier, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
