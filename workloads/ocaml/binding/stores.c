/* The write barrier. Compiled code tells it the slot, and not which block that is in. */
#include "binding.h"
#include <caml/address_class.h>
#include <string.h>

/* A barrier must not see a slot of the minor heap, which may not hold a value yet. */
LULL_INLINE bool needs_no_barrier(const lull_mutator *m, const value *slot) {
    if (lull_has_barrier(m, LULL_BARRIER_SNAPSHOT | LULL_BARRIER_HOOK_STORE) &&
        Is_young((value)slot))
        return true;
    return lull_block_kind_at(m, slot) & LULL_BLOCK_YOUNG &&
           !lull_has_barrier(m, LULL_BARRIER_HOOK_STORE);
}

/* Any other slot outside the heap is a root that C code has registered. */
LULL_COLD static void store_outside_heap(value *slot, value content) {
    *slot = content;
    if (is_in_heap(content) && Is_in_static_data(slot)) caml_register_global_root(slot);
}

LULL_INLINE void store(lull_mutator *m, value *slot, value content) {
    if (LULL_UNLIKELY(!is_in_heap((value)slot)))
        store_outside_heap(slot, content);
    else if (needs_no_barrier(m, slot))
        *slot = content;
    else
        lull_store(m, NULL, (lull_slot *)slot, (lull_ref)content);
}

void caml_modify(value *slot, value content) { store(lull_ocaml.mutator, slot, content); }

/* What the slot holds may be no value, so no barrier must see it. */
void caml_initialize(value *slot, value content) {
    __atomic_store_n(slot, Val_unit, __ATOMIC_RELAXED);
    store(lull_ocaml.mutator, slot, content);
}

void lull_ocaml_fill(value *slots, size_t count, value content) {
    lull_mutator *m = lull_ocaml.mutator;
    bool is_plain =
        is_in_heap((value)slots) && (needs_no_barrier(m, slots) ||
                                     (!lull_has_barrier(m, LULL_OVERWRITE_BARRIERS) &&
                                      !lull_is_watched(m, (lull_slot *)slots, (lull_ref)content)));
    if (is_plain)
        for (size_t i = 0; i < count; i++) slots[i] = content;
    else
        for (size_t i = 0; i < count; i++) store(m, &slots[i], content);
}

void lull_ocaml_copy(value *to, value *from, size_t count) {
    lull_mutator *m = lull_ocaml.mutator;
    if (!count) return;
    if (is_in_heap((value)to) && !needs_no_barrier(m, to)) {
        lull_copy(m, NULL, (lull_slot *)to, (lull_slot *)from, count);
        return;
    }
    memmove(to, from, Bsize_wsize(count));
    for (size_t i = 0; !is_in_heap((value)to) && i < count; i++) store_outside_heap(&to[i], to[i]);
}
