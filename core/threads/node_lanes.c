/* Work stealing that looks on the worker's own node first, and then ever further. In an evacuation
 * with workers on several nodes, a packet may be for one node alone, and so be left while every
 * other worker is idle. */
#include "threads/nodes.h"

bool lull_lanes_init(lull_work *work) {
    lull_numa *numa = work->heap->blocks.numa;
    lull_node_lanes *lanes = work->nodes =
        lull_metadata_new(work->heap, sizeof *lanes + numa->map.count * sizeof(lull_lane));
    if (!lanes) return false;
    lanes->numa = numa;
    for (unsigned node = 0; node < numa->map.count; node++)
        lull_numa_sort_by_distance(numa, node, UINT64_MAX, lanes->nearest[node]);
    lanes->lane_nodes = lull_metadata_new(work->heap, work->lane_count);
    return lanes->lane_nodes;
}

void lull_lanes_note_share(const lull_stack *stack) {
    lull_node_lanes *lanes = stack->work->nodes;
    LULL_SET(lanes->lane_nodes[stack->lane], (uint8_t)lull_current_node(stack->work->heap));
}

void lull_lanes_send(lull_work *work, lull_packet *packet, unsigned node) {
    lull_lane_push(work, &work->nodes->inboxes[node], packet);
}

/* Whether workers on other nodes may take this one's work. */
bool lull_lanes_are_open(const lull_node_lanes *lanes, unsigned node) {
    return !(lanes->staffed & NODE_BIT(node)) || lanes->numa->heap->settings.numa_steal;
}

static lull_lane *filled_lane_on(const lull_work *work, unsigned node, unsigned first_lane) {
    if (LULL_GET(work->nodes->inboxes[node].count)) return &work->nodes->inboxes[node];
    for (unsigned i = 0; i < work->lane_count; i++) {
        unsigned lane = (first_lane + i) % work->lane_count;
        if (LULL_GET(work->nodes->lane_nodes[lane]) == node && LULL_GET(work->lanes[lane].count))
            return &work->lanes[lane];
    }
    return NULL;
}

/* A lane that a worker on `own` may take from, and its node; or NULL. */
static lull_lane *find_lane(const lull_work *work, unsigned own, unsigned lane, unsigned *node) {
    unsigned count = work->nodes->numa->map.count;
    for (unsigned step = 0; step < count && lull_work_packets(work); step++) {
        *node = work->nodes->nearest[own][step];
        if (*node != own && !lull_lanes_are_open(work->nodes, *node)) continue;
        lull_lane *found = filled_lane_on(work, *node, lane);
        if (found) return found;
    }
    return NULL;
}

lull_packet *lull_lanes_take(lull_stack *stack) {
    lull_work *work = stack->work;
    lull_node_lanes *lanes = work->nodes;
    unsigned own = lull_current_node(work->heap), node = own;
    lull_lane *own_lane = &work->lanes[stack->lane], *found = own_lane;
    lull_packet *packet;
    while (!(packet = lull_lane_take(work, found, found != own_lane)))
        if (!(found = find_lane(work, own, stack->lane, &node))) return NULL;
    if (found == own_lane) return packet;
    stack->robbed_node = node;
    lull_node_figures *figures = &lanes->numa->figures[own].of;
    if (found != &lanes->inboxes[own])
        LULL_ADD(*(node == own ? &figures->steals_within : &figures->steals_across), 1);
    return packet;
}

bool lull_lanes_have_work(const lull_work *work) {
    unsigned node;
    return find_lane(work, lull_current_node(work->heap), 0, &node);
}
