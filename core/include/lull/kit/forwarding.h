/* Forwarding in the header, for copying beside the mutators.
 *
 * A pause's workers claim an object before they copy it. Here others use the copy at once, so it is
 * made first and then published; each racer copies, and all but one throw theirs away. Nobody may
 * write to the original meanwhile, which a load barrier sees to. */
#ifndef LULL_KIT_FORWARDING_H
#define LULL_KIT_FORWARDING_H

#include <lull/kit/heap.h>
#include <lull/kit/scheduler.h>
#include <string.h>

LULL_INLINE bool lull_is_condemned(const lull_heap *heap, lull_ref value) {
    return lull_is_object(value) && lull_kind_at(&heap->blocks, value) & LULL_BLOCK_CONDEMNED;
}

/* Where the object is, by the header that was read from it. */
LULL_INLINE lull_ref lull_forwardee(lull_ref object, uint64_t header) {
    return header & LULL_HEADER_FORWARDED ? (lull_ref)(header - LULL_HEADER_FORWARDED) : object;
}

/* The same, as of now. Acquire: pairs with the swap below, so the copy is whole. */
LULL_INLINE lull_ref lull_resolve(lull_ref object) {
    return lull_forwardee(object, LULL_ACQUIRE(((lull_header *)object)->bits));
}

/* Copies an object of `bytes` into `room`, and returns the copy that counts. If that is another
 * thread's, `room` is the caller's again. Take `bytes` from a header that was not forwarded. */
LULL_INLINE lull_ref lull_copy_and_forward(lull_ref object, void *room, size_t bytes) {
    uint64_t header = LULL_ACQUIRE(((lull_header *)object)->bits);
    memcpy((char *)room + sizeof header, (char *)object + sizeof header, bytes - sizeof header);
    while (!(header & (LULL_HEADER_FORWARDED | LULL_HEADER_SELF_FORWARDED))) {
        lull_set_header(room, header);
        lull_interleave("forward");
        if (LULL_CAS(((lull_header *)object)->bits, header,
                     (uintptr_t)room + LULL_HEADER_FORWARDED))
            return room;
    }
    return lull_forwardee(object, header);
}

/* Makes the room that `buffer` lacks for `bytes`, or returns false. */
typedef bool lull_buffer_hook(const lull_heap *heap, lull_span *buffer, size_t bytes);

/* Where a condemned object is from now on: in a copy, which may be made in `buffer`; or, if there
 * is no room, where it was. Then it is self-forwarded, and its block `has_kept`. Any thread. */
LULL_INLINE lull_ref lull_relocate(const lull_heap *heap, lull_ref object, lull_span *buffer,
                                   lull_buffer_hook *refill) {
    uint64_t header = LULL_ACQUIRE(((lull_header *)object)->bits);
    while (!(header & (LULL_HEADER_FORWARDED | LULL_HEADER_SELF_FORWARDED))) {
        size_t bytes = lull_bytes_of(lull_layout_of(heap->types, header), object);
        if (LULL_LIKELY(buffer->cursor && bytes <= lull_span_bytes(*buffer)) ||
            refill(heap, buffer, bytes)) {
            lull_ref copy = lull_copy_and_forward(object, buffer->cursor, bytes);
            if (copy != buffer->cursor) return copy;
            buffer->cursor += bytes;
            lull_count_copy(&heap->blocks, object, copy, bytes);
            return copy;
        }
        LULL_SET(lull_block_at(&heap->blocks, object)->has_kept, true);
        if (LULL_CAS(((lull_header *)object)->bits, header, header | LULL_HEADER_SELF_FORWARDED))
            break;
    }
    return lull_forwardee(object, header);
}

/* Visits the marked objects of a condemned block, whether they have been forwarded or not. */
LULL_INLINE void lull_visit_condemned(const lull_heap *heap, uint32_t block,
                                      void (*visit)(void *context, lull_ref object),
                                      void *context) {
    lull_span rest = lull_block_span(&heap->blocks, block);
    while ((rest.cursor = lull_bitmap_find(heap->marks, rest.cursor, rest.limit, true)) <
           rest.limit) {
        lull_ref object = rest.cursor;
        __builtin_prefetch(rest.cursor + 512, 1);
        if (!LULL_HOSTED_MODEL && !lull_header_of(object)) {
            rest.cursor += sizeof(lull_header); /* The rest of a span that was marked whole. */
            continue;
        }
        uint64_t header = LULL_ACQUIRE(((lull_header *)object)->bits);
        if (header & LULL_HEADER_FORWARDED) header = lull_header_of(lull_forwardee(object, header));
        rest.cursor += lull_bytes_of(lull_layout_of(heap->types, header), object);
        visit(context, object);
    }
}

/* Ends a relocation, for a block that `has_kept`. In a pause. */
void lull_restore_kept(lull_heap *heap, uint32_t block);

/* Gives each thread's roots that refer to condemned objects, its host's too, what `update` returns.
 * In a pause. */
typedef lull_ref lull_update_hook(lull_heap *heap, lull_ref reference);
void lull_update_thread_roots(lull_heap *heap, lull_update_hook *update);

#endif
