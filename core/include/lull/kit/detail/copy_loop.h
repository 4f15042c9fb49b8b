/* The inside of the evacuator's loop. */
#ifndef LULL_KIT_COPY_LOOP_H
#define LULL_KIT_COPY_LOOP_H

#include <lull/kit/detail/copy_on_nodes.h>
#include <lull/kit/detail/references.h>
#include <lull/kit/detail/remset_entries.h>
#include <lull/kit/evacuator.h>
#include <lull/kit/forwarding.h>
#include <lull/kit/remsets.h>
#include <lull/kit/stacks.h>
#include <string.h>

/* The loop's slow paths. */
lull_thread *lull_evacuator_claim_thread(lull_evacuator *evacuator);
bool lull_copier_refill_survivor(lull_copier *copier);
lull_ref lull_copier_forward_large(lull_copier *copier,
                                   lull_ref object); /* Young, without slots. */
void lull_copier_self_forward(lull_copier *copier, lull_ref object, size_t bytes);

/* Accounts for what was copied into the old span. */
LULL_INLINE void lull_copier_settle(lull_copier *copier, bool parallel) {
    const lull_heap *heap = copier->evacuator->heap;
    size_t bytes = (uintptr_t)copier->old_plab.cursor - (uintptr_t)copier->old_start;
    if (heap->allocate_marked && bytes)
        lull_bitmap_set(heap->marks, copier->old_start, bytes, parallel);
    copier->totals.promoted += bytes;
    copier->old_start = copier->old_plab.cursor;
}

/* Constants of one evacuation, in a local so that they stay in registers. */
typedef struct lull_copy_loop {
    lull_copier *copier;
    const lull_type *types;
    const uint16_t *kinds;
    uintptr_t eden_middle;
    unsigned shift, tenuring_age, watched_kinds;
    bool parallel;
    lull_refill_hook *refill_old;
    lull_watched_hook *watched;
    bool on_nodes;
} lull_copy_loop;

LULL_INLINE unsigned lull_loop_kind(const lull_copy_loop *loop, const void *address) {
    return LULL_GET(loop->kinds[(uintptr_t)address >> loop->shift]);
}

/* Everything after the header. Small sizes are two overlapping moves. */
LULL_INLINE void lull_copy_body(char *to, const char *from, size_t bytes) {
    if (bytes > 72) {
        memcpy(to + 8, from + 8, bytes - 8);
    } else if (bytes > 40) {
        memcpy(to + 8, from + 8, 32);
        memcpy(to + bytes - 32, from + bytes - 32, 32);
    } else if (bytes > 16) {
        memcpy(to + 8, from + 8, 16);
        memcpy(to + bytes - 16, from + bytes - 16, 16);
    } else {
        memcpy(to + 8, from + 8, 8);
    }
}

LULL_INLINE void lull_loop_watch(const lull_copy_loop *loop, lull_slot *slot, lull_ref value) {
    bool young = lull_loop_kind(loop, slot) & LULL_BLOCK_YOUNG;
    loop->watched(loop->copier, young ? NULL : slot, value, loop->parallel);
}

/* A hook that sees survivors may look for a header, in a copy that another worker has made. */
LULL_INLINE bool lull_loop_reads_copies(const lull_copy_loop *loop) {
    return LULL_HOSTED_MODEL && loop->parallel && loop->watched &&
           loop->watched_kinds & LULL_BLOCK_CONDEMNED;
}

LULL_INLINE void lull_loop_scan_slot(void *context, lull_slot *slot) {
    const lull_copy_loop *loop = context;
    lull_ref value = lull_loop_reads_copies(loop) ? lull_slot_read(slot) : LULL_GET(slot->raw);
    if (!lull_is_object(value)) return;
    unsigned kind = lull_loop_kind(loop, value);
    if (kind & LULL_BLOCK_CONDEMNED) {
        __builtin_prefetch(lull_likely_header(value), 1);
        lull_stack_push(&loop->copier->stack, (uintptr_t)slot);
    } else if (loop->watched && kind & loop->watched_kinds) {
        lull_loop_watch(loop, slot, value);
    }
}

/* The span to copy into, or NULL if there is no room. */
LULL_INLINE lull_span *lull_loop_find_room(const lull_copy_loop *loop, size_t bytes, bool ages) {
    lull_copier *copier = loop->copier;
    if (ages && (bytes <= lull_span_bytes(copier->survivor_plab) ||
                 (!copier->survivor_space_full && lull_copier_refill_survivor(copier))))
        return &copier->survivor_plab;
    if (LULL_LIKELY(bytes <= lull_span_bytes(copier->old_plab))) return &copier->old_plab;
    lull_copier_settle(copier, loop->parallel);
    copier->old_plab = loop->refill_old(copier, copier->old_plab, bytes);
    copier->old_start = copier->old_plab.cursor;
    return copier->old_plab.cursor ? &copier->old_plab : NULL;
}

/* The address of a condemned object after this pause. */
LULL_INLINE lull_ref lull_loop_forward(lull_copy_loop *loop, lull_ref object) {
    lull_copier *copier = loop->copier;
    uint64_t header = LULL_ACQUIRE(((lull_header *)object)->bits);
    if (header & (LULL_HEADER_FORWARDED | LULL_HEADER_SELF_FORWARDED))
        return lull_forwardee(object, header);

    if (loop->on_nodes) loop->eden_middle = lull_copier_meet(copier, object);
    lull_layout layout = lull_layout_of(loop->types, header);
    size_t bytes = lull_bytes_of(layout, object);
    unsigned kind = lull_loop_kind(loop, object), age = lull_header_age(header);
    if (LULL_UNLIKELY(kind & LULL_BLOCK_LARGE) && !(kind & LULL_BLOCK_OLD) &&
        !lull_has_slots(layout))
        return lull_copier_forward_large(copier, object);
    bool ages = age < loop->tenuring_age && !(kind & LULL_BLOCK_OLD);
    lull_span *room = kind & LULL_BLOCK_FIXED ? NULL : lull_loop_find_room(loop, bytes, ages);

    char *copy = room ? room->cursor : object;
    uint64_t claim =
        room ? (uintptr_t)copy + LULL_HEADER_FORWARDED : header | LULL_HEADER_SELF_FORWARDED;
    bool copies_first = room && lull_loop_reads_copies(loop);
    if (copies_first) {
        lull_set_header(copy, header);
        lull_copy_body(copy, object, bytes);
    }
    if (!loop->parallel)
        lull_set_header(object, claim);
    else if (!LULL_CAS(((lull_header *)object)->bits, header, claim))
        return lull_forwardee(object, header);

    if (LULL_LIKELY(room)) {
        room->cursor += bytes;
        __builtin_prefetch(copy + bytes + 256, 1);
        if (room == &copier->survivor_plab) {
            header = lull_header_aged(header);
            copier->totals.survival.bytes_by_age[age + 1] += bytes;
        }
        lull_set_header(copy, header);
        if (!copies_first) lull_copy_body(copy, object, bytes);
        if (loop->on_nodes) lull_copier_count(copier, object, copy, bytes);
    } else {
        lull_copier_self_forward(copier, object, bytes);
    }

    if (kind & LULL_BLOCK_OLD) {
        copier->totals.from_old += bytes;
    } else {
        copier->totals.by_age[age] += bytes;
        copier->totals.from_older_eden +=
            !age && (uintptr_t)object >= loop->eden_middle ? bytes : 0;
    }
    if (LULL_UNLIKELY(lull_is_weak_vector(header))) {
        lull_chain_append(copier->evacuator->heap, &copier->vectors, copy);
        lull_chain_append(copier->evacuator->heap, &copier->vectors, NULL);
        return copy;
    }
    lull_visit_slots(layout, copy, lull_loop_scan_slot, loop);
    if (loop->watched && LULL_UNLIKELY(!lull_is_plain(layout)) && lull_loader_in(layout) &&
        copier->evacuator->heap->allocate_marked)
        lull_touch_loader(copier->evacuator->heap, lull_loader_in(layout));
    return copy;
}

LULL_INLINE lull_ref lull_loop_update(lull_copy_loop *loop, lull_ref reference) {
    lull_ref object = lull_object_of(reference);
    return lull_moved_with(reference, object, lull_loop_forward(loop, object));
}

LULL_INLINE void lull_loop_drain(lull_copy_loop *loop) {
    lull_copier *copier = loop->copier;
    for (uintptr_t item; lull_stack_pop(&copier->stack, &item);) {
        lull_slot *slot = (lull_slot *)item;
        lull_ref value = LULL_GET(slot->raw);
        /* A slot that was remembered twice has been done already. */
        if (!(lull_loop_kind(loop, value) & LULL_BLOCK_CONDEMNED)) continue;
        if (loop->on_nodes && lull_copier_hands_over(copier, slot, value)) continue;
        value = lull_loop_update(loop, value);
        if (lull_loop_reads_copies(loop)) /* Pairs with the read in lull_loop_scan_slot. */
            LULL_RELEASE(slot->raw, value);
        else
            LULL_SET(slot->raw, value);
        if (loop->watched && loop->watched_kinds & LULL_BLOCK_CONDEMNED)
            lull_loop_watch(loop, slot, value);
        if ((lull_loop_kind(loop, value) & ~lull_loop_kind(loop, slot)) & LULL_BLOCK_YOUNG)
            lull_log_append(&copier->remembered_log, copier->evacuator->remembered, slot);
        if (loop->parallel) lull_stack_share_if_wanted(&copier->stack);
    }
}

/* Returns whether a later evacuation may have to update the root. */
LULL_INLINE bool lull_loop_scan_root(lull_copy_loop *loop, lull_ref *root) {
    if (!lull_is_object(*root)) return false;
    unsigned kind = lull_loop_kind(loop, *root);
    if (kind & LULL_BLOCK_CONDEMNED) *root = lull_loop_update(loop, *root);
    unsigned reason = kind & LULL_BLOCK_CONDEMNED ? LULL_BLOCK_CONDEMNED : kind;
    if (loop->watched && reason & loop->watched_kinds)
        loop->watched(loop->copier, NULL, *root, loop->parallel);
    return lull_loop_kind(loop, *root) & (LULL_BLOCK_YOUNG | LULL_BLOCK_TRACKED);
}

LULL_INLINE bool lull_loop_scan_stack_root(void *loop, lull_slot *root) {
    ((lull_copy_loop *)loop)->copier->totals.roots++;
    return lull_loop_scan_root(loop, &root->raw);
}

static inline bool lull_loop_scan_host_root(void *loop, lull_slot *root) {
    return lull_loop_scan_stack_root(loop, root);
}

/* The host gets a copy of the constants, so that the loop's own can stay in registers. */
LULL_INLINE void lull_loop_scan_host_roots(lull_copy_loop loop, lull_thread *thread) {
    lull_root_scope scope =
        loop.copier->evacuator->whole_heap ? LULL_ALL_ROOTS : LULL_CHANGED_ROOTS;
    for (lull_root_strength each = LULL_STRONG_ROOTS; each < LULL_WEAK_ROOTS; each++)
        lull_visit_host_roots(thread,
                              (lull_root_visit){each, scope, lull_loop_scan_host_root, &loop});
}

LULL_INLINE void lull_loop_scan_weakly_held(lull_copy_loop *loop) {
    lull_evacuator *evacuator = loop->copier->evacuator;
    for (lull_packet *slots; (slots = lull_pile_pop(&evacuator->weakly_held));
         lull_packet_free(evacuator->heap, slots))
        for (size_t i = 0; i < slots->count; i++)
            lull_loop_scan_slot(loop, (lull_slot *)slots->items[i]);
}

/* The slots are scattered, so all their misses are started before any is needed. */
LULL_INLINE void lull_loop_scan_remembered(lull_copy_loop *loop, const lull_packet *packet) {
    const lull_blocks *blocks = &loop->copier->evacuator->heap->blocks;
    for (size_t i = 0; i < packet->count; i++)
        __builtin_prefetch(lull_entry_slot(packet->items[i]), 1);
    for (size_t i = packet->count; i-- > 0;) {
        lull_slot *slot = lull_entry_slot(packet->items[i]);
        /* A condemned holder is scanned where it lands, if it is live. */
        if (!(lull_loop_kind(loop, slot) & LULL_BLOCK_CONDEMNED) &&
            !lull_entry_is_stale(blocks, packet->items[i]))
            lull_loop_scan_slot(loop, slot);
    }
}

/* Where a worker is in the regions' remembered sets. */
typedef struct lull_region_cursor {
    lull_region_job *job;
    uint64_t start_ns;
} lull_region_cursor;

/* The next packet of the log, or else of a region's set, or NULL. */
lull_packet *lull_copier_claim_remembered(lull_copier *copier, lull_region_cursor *cursor);

LULL_INLINE void lull_loop_run(lull_copy_loop *loop) {
    lull_evacuator *evacuator = loop->copier->evacuator;
    lull_work_join(&evacuator->work);
    for (lull_thread *thread; (thread = lull_evacuator_claim_thread(evacuator));) {
        if (lull_is_mutator(thread))
            lull_visit_changed_roots(thread, lull_loop_scan_stack_root, loop);
        if (evacuator->heap->host.visit_roots) lull_loop_scan_host_roots(*loop, thread);
    }
    if (LULL_HOSTED_MODEL) lull_loop_scan_weakly_held(loop);
    for (lull_region_cursor cursor = {0};;) {
        lull_loop_drain(loop);
        lull_packet *packet = lull_copier_claim_remembered(loop->copier, &cursor);
        if (packet) {
            lull_loop_scan_remembered(loop, packet);
            lull_packet_free(evacuator->heap, packet);
        } else if (!lull_work_await(&evacuator->work)) {
            return;
        }
    }
}

#endif
