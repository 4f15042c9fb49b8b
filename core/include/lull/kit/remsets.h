/* Remembered sets: for each tracked block, the slots elsewhere that may refer into it.
 *
 * Tracking is only ever a plan to evacuate, so it can always be given up. That is what happens to a
 * block whose set grows too costly to scan, or when the sets outgrow their share of memory. */
#ifndef LULL_KIT_REMSETS_H
#define LULL_KIT_REMSETS_H

#include <lull/kit/slot_scan.h>

typedef struct lull_remset {
    lull_packet *packets;
    uint32_t slots;
    lull_lock lock;
} lull_remset;

typedef struct lull_remsets {
    lull_heap *heap;
    lull_remset *sets;
    size_t packets, packet_limit;
    uint32_t tracked; /* Blocks. */
    uint64_t abandoned;
} lull_remsets;

bool lull_remsets_init(lull_remsets *remsets, lull_heap *heap);

/* Mutators log stores into the block only after their next handshake. */
void lull_remsets_track(lull_remsets *remsets, uint32_t block);
void lull_remsets_untrack(lull_remsets *remsets, uint32_t block);

/* Hands over the block's entries, for its evacuation. */
lull_packet *lull_remsets_take(lull_remsets *remsets, uint32_t block);

/* Adds the entries that come from the marked objects of one block, or from a range of slots. */
void lull_remsets_scan_block(lull_remsets *remsets, uint32_t block, bool shared);
void lull_remsets_scan_slots(lull_remsets *remsets, lull_slots slots, bool shared);

/* The same for one step of a scan of the whole heap. Returns 0 at its end. */
size_t lull_remsets_scan_step(lull_remsets *remsets, lull_slot_scan *pass, bool shared);

/* Evacuation reads only the roots that count as changed, so these make those count that refer into
 * tracked blocks. The first is a lull_roots_visitor. */
void lull_expose_tracked_roots(void *context, lull_thread *thread, lull_root *first,
                               lull_root *end);
void lull_expose_tracked_host_roots(lull_thread *thread);

/* Tells the verifier which slots are remembered. The verifier asks by itself. */
void lull_remsets_declare(const lull_remsets *remsets, lull_verifier *verifier);

void lull_remsets_add(lull_remsets *remsets, uint32_t block, lull_slot *slot, bool shared);

/* `slot` is not young, and `value` is in a tracked block. */
LULL_INLINE void lull_remember(lull_remsets *remsets, lull_slot *slot, lull_ref value,
                               bool shared) {
    const lull_blocks *blocks = &remsets->heap->blocks;
    if (((uintptr_t)slot ^ (uintptr_t)value) >> blocks->shift)
        lull_remsets_add(remsets, lull_block_index(blocks, value), slot, shared);
}

#endif
