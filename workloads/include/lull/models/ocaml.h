/* OCaml 4's values, on a 64-bit machine. <lull/model.h> includes this.
 *
 * A header holds a tag in its low byte, then two bits for the collector, then the size in words.
 * A value points one word past a header, or at a function further inside a closure. Static data and
 * code lie outside the heap, so whatever points there counts as an immediate. */
#ifndef LULL_MODELS_OCAML_H
#define LULL_MODELS_OCAML_H

#define LULL_MODEL_NAME "ocaml"
#define LULL_HOST_REPORTS 0
#define LULL_REFERENCE_OFFSET 8

/* No object is long enough to need the size's top bits. */
#define LULL_HEADER_FORWARDED (UINT64_C(1) << 63)
#define LULL_HEADER_SELF_FORWARDED (UINT64_C(1) << 62)

/* An ephemeron has an age that no other object reaches, which tells it from other abstract blocks.
 * The age above that is for what Obj.truncate cuts off. */
#define LULL_HEADER_AGE_SHIFT 8
#define LULL_HEADER_AGE_MASK 3
#define LULL_OLDEST_AGE 1

enum {
    LULL_OCAML_INFIX_TAG = 249,
    LULL_OCAML_ABSTRACT_TAG = 251, /* No block with this tag or a higher one holds values. */
    LULL_OCAML_EPHEMERON = 2 << LULL_HEADER_AGE_SHIFT | LULL_OCAML_ABSTRACT_TAG,
    LULL_OCAML_SIZE_SHIFT = 10,
};

/* A process has one OCaml heap. */
extern struct lull_ocaml_range { uintptr_t start, words; } lull_ocaml_range;

LULL_INLINE lull_ref lull_immediate(intptr_t n) { return (lull_ref)((uintptr_t)n << 1 | 1); }
LULL_INLINE intptr_t lull_immediate_value(lull_ref ref) { return (intptr_t)ref >> 1; }

/* The rotation puts an integer's tag on top, so one comparison tests both. */
LULL_INLINE bool lull_is_object(lull_ref ref) {
    uintptr_t offset = (uintptr_t)ref - lull_ocaml_range.start;
    return (offset >> 3 | offset << 61) < lull_ocaml_range.words;
}

LULL_INLINE bool lull_is_immediate(lull_ref ref) { return ref && !lull_is_object(ref); }

/* An infix header's size is its distance into the closure. No forwarding address has its tag. */
LULL_INLINE lull_ref lull_object_of(lull_ref reference) {
    uint64_t *header = (uint64_t *)reference - 1, bits = __atomic_load_n(header, __ATOMIC_RELAXED);
    return LULL_UNLIKELY((uint8_t)bits == LULL_OCAML_INFIX_TAG)
               ? header - (bits >> LULL_OCAML_SIZE_SHIFT)
               : header;
}

typedef uint64_t lull_layout;

LULL_INLINE lull_layout lull_decode_header(uint64_t header) { return header; }

LULL_INLINE size_t lull_ocaml_words(uint64_t header) {
    return header << 2 >> (2 + LULL_OCAML_SIZE_SHIFT);
}

LULL_INLINE size_t lull_bytes_of(lull_layout layout, lull_ref object) {
    (void)object;
    return (1 + lull_ocaml_words(layout)) * sizeof(lull_slot);
}

LULL_INLINE bool lull_is_weak_vector(uint64_t header) {
    return (header & ((1 << LULL_OCAML_SIZE_SHIFT) - 1)) == LULL_OCAML_EPHEMERON;
}

LULL_INLINE lull_weak_vector lull_weak_vector_of(lull_ref object) {
    lull_slot *fields = (lull_slot *)object + 1;
    size_t words = lull_ocaml_words(__atomic_load_n((uint64_t *)object, __ATOMIC_RELAXED));
    lull_weak_vector parts = {fields + 1, {fields + 2, fields + words}, &fields->raw};
    return parts;
}

LULL_INLINE bool lull_has_slots(lull_layout layout) {
    return (uint8_t)layout < LULL_OCAML_ABSTRACT_TAG || lull_is_weak_vector(layout);
}

LULL_INLINE void lull_visit_near_fields(lull_layout layout, lull_ref object,
                                        lull_slot_visitor *visit, void *context) {
    (void)layout, (void)object, (void)visit, (void)context;
}

/* A closure's other words need no skipping: each is odd, or the address of code. */
LULL_INLINE lull_slots lull_elements_of(lull_layout layout, lull_ref object) {
    lull_slots slots = {(lull_slot *)object + 1,
                        (lull_slot *)object + 1 + lull_ocaml_words(layout)};
    if (LULL_UNLIKELY((uint8_t)layout >= LULL_OCAML_ABSTRACT_TAG))
        slots.first = lull_is_weak_vector(layout) ? slots.first + 1 : slots.end;
    return slots;
}

#endif
