/* The default object model. A reference is the address of a header word:
 *
 *     63   32 31    8     7          6      5   2        1              0
 *     | hash | type | finalized | notable | age | self-forwarded | forwarded |
 *
 * `notable` takes the marker off its fast path: see <lull/kit/references.h>. */
#ifndef LULL_KIT_DEFAULT_MODEL_H
#define LULL_KIT_DEFAULT_MODEL_H

#include <lull/kit/base.h>

#define LULL_HOST_REPORTS (LULL_LOADS | LULL_EVERY_STORE)
#define LULL_REFERENCE_OFFSET 0

#define LULL_HEADER_FORWARDED UINT64_C(1)
#define LULL_HEADER_SELF_FORWARDED UINT64_C(2)
#define LULL_HEADER_NOTABLE UINT64_C(64)
#define LULL_HEADER_FINALIZED UINT64_C(128)
#define LULL_HEADER_AGE_SHIFT 2
#define LULL_HEADER_AGE_MASK LULL_MAX_AGE
#define LULL_OLDEST_AGE LULL_MAX_AGE
#define LULL_HEADER_TYPE_SHIFT 8
#define LULL_HEADER_HASH_SHIFT 32

typedef const lull_type *lull_layout;

LULL_INLINE lull_ref lull_object_of(lull_ref reference) { return reference; }

LULL_INLINE uint32_t lull_header_type(uint64_t header) {
    return (uint32_t)header >> LULL_HEADER_TYPE_SHIFT;
}

LULL_INLINE lull_layout lull_layout_of(const lull_type *types, uint64_t header) {
    return &types[lull_header_type(header)];
}

LULL_INLINE size_t lull_length_of(lull_ref array) { return ((lull_array_header *)array)->length; }

LULL_INLINE size_t lull_bytes_of(lull_layout type, lull_ref object) {
    return type->element_bytes ? lull_array_bytes(type, lull_length_of(object)) : type->min_bytes;
}

LULL_INLINE bool lull_has_slots(lull_layout type) { return type->has_refs; }
LULL_INLINE bool lull_is_plain(lull_layout type) { return type->is_plain; }
LULL_INLINE struct lull_loader_record *lull_loader_in(lull_layout type) { return type->loader; }
LULL_INLINE bool lull_is_notable(uint64_t header) { return header & LULL_HEADER_NOTABLE; }

LULL_INLINE bool lull_is_weak_vector(uint64_t header) {
    (void)header;
    return false;
}

/* The elements of an array of references; none for any other object. */
LULL_INLINE lull_slots lull_elements_of(lull_layout type, lull_ref object) {
    lull_slot *first = (lull_slot *)object + type->fixed_bytes / sizeof(lull_slot);
    return (lull_slots){first, type->has_ref_array ? first + lull_length_of(object) : first};
}

LULL_INLINE void lull_visit_near_fields(lull_layout type, lull_ref object, lull_slot_visitor *visit,
                                        void *context) {
    LULL_EACH_BIT (refs, type->near_refs)
        visit(context, (lull_slot *)object + lull_lowest_bit(refs));
}

LULL_INLINE void lull_visit_far_fields(lull_layout type, lull_ref object, lull_slot_visitor *visit,
                                       void *context) {
    for (uint32_t i = 0; i < type->far_count; i++)
        visit(context, (lull_slot *)object + type->far_refs[i]);
}

#endif
