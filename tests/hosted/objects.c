/* Laying out the check's shapes, and allocating them from lent spans. */
#include "runtime.h"
#include <string.h>

enum { FIRST_SLOT = offsetof(object, slots) / sizeof(lull_slot), WIDE_ELEMENTS = 70 };

/* Some small objects take the call that large ones need. */
enum { RAW_ONE_IN = 7 };

/* A node has a gap after each slot. A wide object has one field, and far from it two elements. */
lull_layout layout_for(shape form, uint32_t length) {
    switch (form) {
    case NODE: return (lull_layout){FIRST_SLOT + 2 * NODE_SLOTS, .fields = 0x15 << FIRST_SLOT};
    case WIDE: return (lull_layout){WIDE_ELEMENTS + NODE_SLOTS - 1, 1 << FIRST_SLOT, WIDE_ELEMENTS};
    case VECTOR: return (lull_layout){FIRST_SLOT + length, .elements = FIRST_SLOT};
    default: return (lull_layout){FIRST_SLOT + (length + 7) / 8};
    }
}

lull_slot *slot_in(object *holder, shape form, uint32_t index) {
    if (form == WIDE && index) return (lull_slot *)holder + WIDE_ELEMENTS + index - 1;
    return &holder->slots[form == NODE ? 2 * index : index];
}

size_t bytes_for(const client *self, shape form, uint32_t length) {
    (void)self;
    return lull_bytes_of(layout_for(form, length), NULL);
}

object *format_object(const client *self, void *memory, lull_layout layout) {
    object *fresh = memset(memory, 0, lull_bytes_of(layout, memory));
    fresh->header.bits = tagged_header(layout);
    host_of(self)->newest_needs_barrier = false;
    return fresh;
}

/* What is left of a span is filled with wild references, since lull may assume nothing of it. */
static void *take_from_span(lull_mutator *m, size_t bytes, bool from_top) {
    if ((uintptr_t)m->limit - (uintptr_t)m->cursor < bytes) {
        if (!lull_lend_span(m, bytes)) return NULL;
        memset(m->cursor, 0x5b, (size_t)(m->limit - m->cursor));
    }
    if (from_top) return m->limit -= bytes;
    m->cursor += bytes;
    return m->cursor - bytes;
}

object *allocate_layout(const client *self, lull_layout layout) {
    host_thread *host = host_of(self);
    size_t bytes = lull_bytes_of(layout, NULL);
    if (++host->allocations % RAW_ONE_IN == 0 ||
        bytes > lull_geometry_of(self->model->heap).largest_small_object) {
        host->newest_needs_barrier = true;
        return lull_alloc_raw(self->m, tagged_header(layout), bytes);
    }
    void *memory = take_from_span(self->m, bytes, host->allocations % 3);
    return memory ? format_object(self, memory, layout) : NULL;
}

object *allocate(const client *self, shape form, uint32_t length) {
    object *fresh = allocate_layout(self, layout_for(form, length));
    if (fresh && form >= VECTOR) fresh->length_or_decoy = length;
    return fresh;
}

void initialise(const client *self, lull_ref holder, lull_slot *slot, lull_ref content) {
    if (host_of(self)->newest_needs_barrier)
        lull_init(self->m, holder, slot, content);
    else
        slot->raw = content;
}

uint64_t lasting_bits(uint64_t header) { return header % (UINT64_C(1) << TAGGED_HASH_SHIFT); }

/* It is made from the address, so a hash that lull lost would come back different. */
uint32_t identity_hash(const client *self, lull_ref ref) {
    (void)self;
    lull_header *header = &object_at(ref)->header;
    uint64_t bits = LULL_GET(header->bits), fresh = (uintptr_t)ref / 8 % UINT16_MAX + 1;
    while (!(uint16_t)(bits >> TAGGED_HASH_SHIFT))
        if (LULL_CAS(header->bits, bits, bits | fresh << TAGGED_HASH_SHIFT)) return (uint32_t)fresh;
    return (uint16_t)(bits >> TAGGED_HASH_SHIFT);
}
