/* An object model that is as unlike the default one and OCaml's as it can be, so that whatever lull
 * assumes of either shows. <lull/model.h> includes this.
 *
 * A reference points at the word after the header, and has the tag 3. An immediate is even.
 *
 *     63 61 60  45 44   25   24   23      16 15     4    3        2       1  0
 *     | age | hash | words | kept | elements | fields | weak | forwarded | 1 1 |
 *
 * Bit n of `fields` says that word n is a slot. So are all from word `elements` on, unless that is
 * 0. A weak vector has its link last, and its value after its keys. */
#ifndef TESTS_HOSTED_TAGGED_H
#define TESTS_HOSTED_TAGGED_H

#define LULL_MODEL_NAME "tagged"
#define LULL_HOST_REPORTS 0
#define LULL_REFERENCE_OFFSET 11

#define LULL_HEADER_FORWARDED (UINT64_C(1) << 2)
#define LULL_HEADER_SELF_FORWARDED (UINT64_C(1) << 24)
#define LULL_HEADER_AGE_SHIFT 61
#define LULL_HEADER_AGE_MASK 7
#define LULL_OLDEST_AGE 5

enum {
    TAGGED_REFERENCE = 3,
    TAGGED_IMMEDIATE = 2,
    TAGGED_WEAK = 1 << 3,
    TAGGED_FIELDS_SHIFT = 4,
    TAGGED_ELEMENTS_SHIFT = 16,
    TAGGED_WORDS_SHIFT = 25,
    TAGGED_HASH_SHIFT = 45,
};

LULL_INLINE lull_ref lull_immediate(intptr_t n) {
    return (lull_ref)((uintptr_t)n << 2 | TAGGED_IMMEDIATE);
}
LULL_INLINE intptr_t lull_immediate_value(lull_ref ref) { return (intptr_t)ref >> 2; }
LULL_INLINE bool lull_is_immediate(lull_ref ref) { return (uintptr_t)ref % 4 == TAGGED_IMMEDIATE; }
LULL_INLINE bool lull_is_object(lull_ref ref) { return (uintptr_t)ref % 4 == TAGGED_REFERENCE; }

LULL_INLINE lull_ref lull_object_of(lull_ref reference) {
    return (lull_ref)(((uintptr_t)reference & ~(uintptr_t)7) - 8);
}

typedef struct lull_layout {
    uint32_t words;
    uint16_t fields;
    uint8_t elements;
    bool is_weak;
} lull_layout;

/* The header looks like a reference, to catch whoever takes it for a slot. */
LULL_INLINE uint64_t tagged_header(lull_layout layout) {
    return (uint64_t)layout.words << TAGGED_WORDS_SHIFT |
           (uint64_t)layout.elements << TAGGED_ELEMENTS_SHIFT |
           (uint64_t)layout.fields << TAGGED_FIELDS_SHIFT | (layout.is_weak ? TAGGED_WEAK : 0U) |
           TAGGED_REFERENCE;
}

LULL_INLINE bool lull_is_weak_vector(uint64_t header) { return header & TAGGED_WEAK; }

LULL_INLINE lull_layout lull_decode_header(uint64_t header) {
    return (lull_layout){header >> TAGGED_WORDS_SHIFT & 0xfffff,
                         header >> TAGGED_FIELDS_SHIFT & 0xfff,
                         header >> TAGGED_ELEMENTS_SHIFT & 0xff, lull_is_weak_vector(header)};
}

LULL_INLINE size_t lull_bytes_of(lull_layout layout, lull_ref object) {
    (void)object;
    return layout.words * sizeof(lull_slot);
}

LULL_INLINE bool lull_has_slots(lull_layout layout) { return layout.fields || layout.elements; }

LULL_INLINE void lull_visit_near_fields(lull_layout layout, lull_ref object,
                                        lull_slot_visitor *visit, void *context) {
    for (unsigned rest = layout.fields; rest; rest &= rest - 1)
        visit(context, (lull_slot *)object + __builtin_ctz(rest));
}

LULL_INLINE lull_slots lull_elements_of(lull_layout layout, lull_ref object) {
    lull_slot *end = (lull_slot *)object + layout.words - layout.is_weak;
    return (lull_slots){layout.elements ? (lull_slot *)object + layout.elements : end, end};
}

LULL_INLINE lull_weak_vector lull_weak_vector_of(lull_ref object) {
    uint64_t header = __atomic_load_n((uint64_t *)object, __ATOMIC_RELAXED);
    lull_slots slots = lull_elements_of(lull_decode_header(header), object);
    return (lull_weak_vector){slots.end - 1, {slots.first, slots.end - 1}, &slots.end->raw};
}

#endif
