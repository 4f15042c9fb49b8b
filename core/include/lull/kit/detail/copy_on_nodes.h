/* What the evacuator's loop adds on a machine of several nodes. On one, none of it is compiled in.
 *
 * A worker hands a slot whose object is on another node to that node's workers. An object that it
 * does copy goes to the spans that it keeps for the object's node. */
#ifndef LULL_KIT_EVACUATE_NODES_H
#define LULL_KIT_EVACUATE_NODES_H

#include <lull/kit/evacuator.h>
#include <lull/kit/numa.h>

typedef struct lull_copier_nodes {
    const lull_blocks *blocks;
    const uintptr_t *eden_middles; /* For each node. */
    unsigned node;                 /* The worker's, in this evacuation. */
    unsigned facing;               /* The node that the copier's own two spans are for. */
    bool faces_source;
    uint64_t handed_nodes; /* Their objects are for other workers. */
    lull_link *next_thread;
    bool passed_own_threads;
    uint32_t regions_passed;
    struct lull_node_share {
        lull_span survivor, old;
        lull_packet *outbox;
        uint64_t copied[2]; /* Across nodes, and within this one. */
    } by_node[];
} lull_copier_nodes;

void lull_copier_face(lull_copier *copier, unsigned node);
void lull_copier_hand_over(lull_copier *copier, lull_slot *slot, unsigned node);

LULL_INLINE unsigned lull_copier_node_of(const lull_copier *copier, const void *address) {
    const lull_blocks *blocks = copier->nodes->blocks;
    return LULL_GET(blocks->nodes[lull_block_index(blocks, address)]);
}

/* Returns whether the slot is now another worker's. */
LULL_INLINE bool lull_copier_hands_over(lull_copier *copier, lull_slot *slot, lull_ref value) {
    unsigned node = lull_copier_node_of(copier, value);
    if (!(copier->nodes->handed_nodes >> node & 1) || node == copier->stack.robbed_node)
        return false;
    lull_copier_hand_over(copier, slot, node);
    return true;
}

/* Before room is sought for an object. Returns the middle of eden on its node. */
LULL_INLINE uintptr_t lull_copier_meet(lull_copier *copier, lull_ref object) {
    unsigned node = lull_copier_node_of(copier, object);
    if (copier->nodes->faces_source && node != copier->nodes->facing)
        lull_copier_face(copier, node);
    return copier->nodes->eden_middles[node];
}

LULL_INLINE void lull_copier_count(lull_copier *copier, lull_ref from, lull_ref to, size_t bytes) {
    unsigned node = lull_copier_node_of(copier, from);
    bool within = node == copier->nodes->node && node == lull_copier_node_of(copier, to);
    copier->nodes->by_node[node].copied[within] += bytes;
}

#endif
