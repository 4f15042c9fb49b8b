/* Finding an object's header, size and slots, in whichever object model.
 *
 * An object starts with a header word, and lull knows it by that word's address. A reference may
 * point further in: lull_object_of finds the object, and whatever moves one keeps the difference.
 * With `forwarded` set, the rest of a header is the address of the copy. `self-forwarded` says that
 * an evacuation has left the object in place. A layout is what a header says of the object's size
 * and slots. */
#ifndef LULL_KIT_LAYOUT_H
#define LULL_KIT_LAYOUT_H

#include <lull/kit/base.h>

#if !LULL_HOSTED_MODEL
#include <lull/kit/detail/default_model.h>
#else
#include <lull/kit/detail/hosted_model.h>
#endif

/* In a block that was promoted in place, zeroed words may lie between objects, and this after. */
#define LULL_END_OF_BLOCK LULL_HEADER_SELF_FORWARDED

#define LULL_MIN_OBJECT_BYTES 16

/* Relaxed: a mutator may be setting a hash or a flag, and nothing else changes outside a pause. */
LULL_INLINE uint64_t lull_header_of(lull_ref object) {
    return LULL_GET(((lull_header *)object)->bits);
}

LULL_INLINE void lull_set_header(lull_ref object, uint64_t header) {
    LULL_SET(((lull_header *)object)->bits, header);
}

/* What `reference` becomes when its object moves. */
LULL_INLINE lull_ref lull_moved_with(lull_ref reference, lull_ref object, lull_ref copy) {
    return (char *)copy + ((char *)reference - (char *)object);
}

LULL_INLINE void lull_visit_range(lull_slots slots, lull_slot_visitor *visit, void *context) {
    for (lull_slot *slot = slots.first; slot < slots.end; slot++) visit(context, slot);
}

LULL_INLINE void lull_visit_fields(lull_layout layout, lull_ref object, lull_slot_visitor *visit,
                                   void *context) {
    lull_visit_near_fields(layout, object, visit, context);
    lull_visit_far_fields(layout, object, visit, context);
}

LULL_INLINE void lull_visit_slots(lull_layout layout, lull_ref object, lull_slot_visitor *visit,
                                  void *context) {
    lull_visit_near_fields(layout, object, visit, context);
    if (LULL_LIKELY(lull_is_plain(layout))) return;
    lull_visit_far_fields(layout, object, visit, context);
    lull_visit_range(lull_elements_of(layout, object), visit, context);
}

/* How a collector reads a slot. Acquire: pairs with the release in lull_store. */
LULL_INLINE lull_ref lull_slot_read(const lull_slot *slot) { return LULL_ACQUIRE(slot->raw); }

#endif
