/* A lane's packets are linked both ways through one word: each `next` is the exclusive or of its
 * neighbours. Only the first packet of a bundle touches the word that all workers share. */
#include "threads/threads.h"

static lull_packet *other_neighbour(const lull_packet *packet, const lull_packet *neighbour) {
    return (lull_packet *)((uintptr_t)packet->next ^ (uintptr_t)neighbour);
}

static bool has_whole_bundles(const lull_work *work, const lull_lane *lane) {
    return lane->count % ((size_t)1 << work->bundle_bits) == 0;
}

void lull_lane_push(lull_work *work, lull_lane *lane, lull_packet *packet) {
    lull_lock_take(&lane->lock);
    if (has_whole_bundles(work, lane)) LULL_ADD(work->unfinished, 1);
    packet->next = lane->newest;
    if (lane->newest)
        lane->newest->next = other_neighbour(lane->newest, packet);
    else
        lane->oldest = packet;
    lane->newest = packet;
    LULL_SET(lane->count, lane->count + 1);
    lull_lock_drop(&lane->lock);
}

lull_packet *lull_lane_take(lull_work *work, lull_lane *lane, bool steals) {
    if (!LULL_GET(lane->count)) return NULL;
    lull_lock_take(&lane->lock);
    lull_packet **end = steals ? &lane->oldest : &lane->newest, *packet = *end;
    if (packet) {
        if ((*end = packet->next))
            (*end)->next = other_neighbour(*end, packet);
        else
            lane->oldest = lane->newest = NULL;
        LULL_SET(lane->count, lane->count - 1);
        if (has_whole_bundles(work, lane)) LULL_SUB(work->unfinished, 1);
    }
    lull_lock_drop(&lane->lock);
    return packet;
}

void lull_lane_visit(const lull_lane *lane, void (*visit)(void *context, uintptr_t item),
                     void *context) {
    for (const lull_packet *packet = lane->newest, *newer = NULL, *older; packet; packet = older) {
        for (size_t i = 0; i < packet->count; i++) visit(context, packet->items[i]);
        older = other_neighbour(packet, newer);
        newer = packet;
    }
}
