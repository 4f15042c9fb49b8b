/* Work stealing that looks on the worker's own node first. In an evacuation with workers on several
 * nodes, a packet may be for one node alone, and so be left while every other worker is idle. */
#include "threads/nodes.h"

bool lull_lanes_init(lull_work *work) {
    lull_numa *numa = work->heap->blocks.numa;
    lull_node_lanes *lanes = work->nodes =
        lull_metadata_new(work->heap, sizeof *lanes + numa->map.count * sizeof(lull_pile));
    if (!lanes) return false;
    lanes->numa = numa;
    lanes->lane_nodes = lull_metadata_new(work->heap, work->lane_count);
    return lanes->lane_nodes;
}

void lull_lanes_note_share(const lull_stack *stack) {
    lull_node_lanes *lanes = stack->work->nodes;
    LULL_SET(lanes->lane_nodes[stack->lane], (uint8_t)lull_current_node(stack->work->heap));
}

void lull_lanes_send(lull_work *work, lull_packet *packet, unsigned node) {
    LULL_ADD(work->unfinished, 1);
    lull_pile_push(&work->nodes->inboxes[node], packet);
}

/* Whether workers on other nodes may take this one's work. */
bool lull_lanes_are_open(const lull_node_lanes *lanes, unsigned node) {
    return !(lanes->staffed & NODE_BIT(node)) || lanes->numa->heap->settings.numa_steal;
}

static lull_pile *filled_pile_on(const lull_work *work, unsigned node, unsigned first_lane) {
    if (LULL_GET(work->nodes->inboxes[node].top)) return &work->nodes->inboxes[node];
    for (unsigned i = 0; i < work->lane_count; i++) {
        unsigned lane = (first_lane + i) % work->lane_count;
        if (LULL_GET(work->nodes->lane_nodes[lane]) == node && LULL_GET(work->lanes[lane].top))
            return &work->lanes[lane];
    }
    return NULL;
}

/* A pile that a worker on `own` may take from, and its node; or NULL. */
static lull_pile *find_pile(const lull_work *work, unsigned own, unsigned lane, unsigned *node) {
    unsigned count = work->nodes->numa->map.count;
    for (unsigned step = 0; step < count && lull_work_packets(work); step++) {
        *node = (own + step) % count;
        if (step && !lull_lanes_are_open(work->nodes, *node)) continue;
        lull_pile *pile = filled_pile_on(work, *node, lane);
        if (pile) return pile;
    }
    return NULL;
}

lull_packet *lull_lanes_take(lull_stack *stack) {
    lull_work *work = stack->work;
    lull_node_lanes *lanes = work->nodes;
    unsigned own = lull_current_node(work->heap), node = own;
    lull_pile *own_lane = &work->lanes[stack->lane], *pile = own_lane;
    lull_packet *packet;
    while (!(packet = lull_pile_pop(pile)))
        if (!(pile = find_pile(work, own, stack->lane, &node))) return NULL;
    if (pile == own_lane) return packet;
    stack->robbed_node = node;
    lull_node_figures *figures = &lanes->numa->figures[own].of;
    if (pile != &lanes->inboxes[own])
        LULL_ADD(*(node == own ? &figures->steals_within : &figures->steals_across), 1);
    return packet;
}

bool lull_lanes_have_work(const lull_work *work) {
    unsigned node;
    return find_pile(work, lull_current_node(work->heap), 0, &node);
}
