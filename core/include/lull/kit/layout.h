/* The header word, and finding an object's size and slots.
 *
 *     63   32 31    8     7          6      5   2   1        0
 *     | hash | type | finalized | notable | age | kept | forwarded |
 *
 * With `forwarded` set, the rest is the address of the copy. `kept` is forwarding to oneself.
 * `notable` takes the marker off its fast path: see <lull/kit/references.h>. */
#ifndef LULL_KIT_LAYOUT_H
#define LULL_KIT_LAYOUT_H

#include <lull/kit/base.h>

#define LULL_HEADER_FORWARDED UINT64_C(1)
#define LULL_HEADER_KEPT UINT64_C(2)
#define LULL_HEADER_NOTABLE UINT64_C(64)
#define LULL_HEADER_FINALIZED UINT64_C(128)
#define LULL_HEADER_AGE_SHIFT 2
#define LULL_HEADER_TYPE_SHIFT 8
#define LULL_HEADER_HASH_SHIFT 32

/* In a block that was promoted in place, zeroed words may lie between objects, and this after. */
#define LULL_END_OF_BLOCK LULL_HEADER_KEPT

#define LULL_MIN_OBJECT_BYTES 16

/* Relaxed: a mutator may be setting the hash or a flag, and nothing else changes outside a pause.
 */
LULL_INLINE uint64_t lull_header_of(lull_ref object) {
    return LULL_GET(((lull_header *)object)->bits);
}

LULL_INLINE void lull_set_header(lull_ref object, uint64_t header) {
    LULL_SET(((lull_header *)object)->bits, header);
}

LULL_INLINE unsigned lull_header_age(uint64_t header) {
    return (unsigned)(header >> LULL_HEADER_AGE_SHIFT) & LULL_MAX_AGE;
}

LULL_INLINE uint32_t lull_header_type(uint64_t header) {
    return (uint32_t)header >> LULL_HEADER_TYPE_SHIFT;
}

LULL_INLINE size_t lull_length_of(lull_ref array) { return ((lull_array_header *)array)->length; }

LULL_INLINE size_t lull_bytes_of(const lull_type *type, lull_ref object) {
    return type->element_bytes ? lull_array_bytes(type, lull_length_of(object)) : type->min_bytes;
}

typedef struct lull_slots {
    lull_slot *first, *end;
} lull_slots;

/* The elements of an array of references; none for any other object. */
LULL_INLINE lull_slots lull_elements_of(const lull_type *type, lull_ref object) {
    lull_slot *first = (lull_slot *)object + type->fixed_bytes / sizeof(lull_slot);
    return (lull_slots){first, type->has_ref_array ? first + lull_length_of(object) : first};
}

/* Pass a LULL_INLINE function by name, and the loops below compile with no call in them. */
typedef void lull_slot_visitor(void *context, lull_slot *slot);

LULL_INLINE void lull_visit_range(lull_slots slots, lull_slot_visitor *visit, void *context) {
    for (lull_slot *slot = slots.first; slot < slots.end; slot++) visit(context, slot);
}

LULL_INLINE void lull_visit_near_fields(const lull_type *type, lull_ref object,
                                        lull_slot_visitor *visit, void *context) {
    LULL_EACH_BIT (refs, type->near_refs)
        visit(context, (lull_slot *)object + lull_lowest_bit(refs));
}

LULL_INLINE void lull_visit_far_fields(const lull_type *type, lull_ref object,
                                       lull_slot_visitor *visit, void *context) {
    for (uint32_t i = 0; i < type->far_count; i++)
        visit(context, (lull_slot *)object + type->far_refs[i]);
}

LULL_INLINE void lull_visit_fields(const lull_type *type, lull_ref object, lull_slot_visitor *visit,
                                   void *context) {
    lull_visit_near_fields(type, object, visit, context);
    lull_visit_far_fields(type, object, visit, context);
}

LULL_INLINE void lull_visit_slots(const lull_type *type, lull_ref object, lull_slot_visitor *visit,
                                  void *context) {
    lull_visit_near_fields(type, object, visit, context);
    if (LULL_LIKELY(type->is_plain)) return;
    lull_visit_far_fields(type, object, visit, context);
    lull_visit_range(lull_elements_of(type, object), visit, context);
}

/* How a collector reads a slot. Acquire: pairs with the release in lull_store. */
LULL_INLINE lull_ref lull_slot_read(const lull_slot *slot) { return LULL_ACQUIRE(slot->raw); }

#endif
