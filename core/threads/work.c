#include "threads/nodes.h"
#include "threads/safepoints.h"
#include <lull/kit/heap.h>
#include <lull/kit/work.h>
#include <string.h>

enum { BUNDLE = 16 };

bool lull_work_init(lull_work *work, lull_heap *heap) {
    work->heap = heap;
    work->lane_count = (unsigned)heap->settings.workers;
    /* Bundles that are not full count against the limit, so they must be a small share of it. */
    work->bundle_bits = lull_log2(
        work->overflow ? lull_clamp(work->limit / 8 / work->lane_count, 1, BUNDLE) : BUNDLE);
    work->lanes = lull_metadata_new(heap, work->lane_count * sizeof *work->lanes);
    return work->lanes && (!heap->blocks.numa || lull_lanes_init(work));
}

void lull_work_clear(lull_work *work) {
    for (lull_lane *lane = work->lanes; lane < work->lanes + work->lane_count; lane++)
        for (lull_packet *packet; (packet = lull_lane_take(work, lane, false));)
            lull_packet_free(work->heap, packet);
    work->unfinished = 0;
}

static bool is_staffed_by_node(const lull_work *work) {
    return work->nodes && work->nodes->staffed;
}

static void count_busy_worker(lull_work *work, uint64_t change) {
    uint64_t before = __atomic_fetch_add(&work->unfinished, change, __ATOMIC_SEQ_CST);
    if (!lull_is_profiled(work->heap) || is_staffed_by_node(work)) return;
    if (before / LULL_BUSY_WORKER == 1) lull_costs_note_lone_worker(work->heap, false);
    if ((before + change) / LULL_BUSY_WORKER == 1) lull_costs_note_lone_worker(work->heap, true);
}

/* Workers that are routed to nodes are all counted before any starts. */
void lull_work_join(lull_work *work) {
    if (!is_staffed_by_node(work)) count_busy_worker(work, LULL_BUSY_WORKER);
}

/* The count runs ahead of the lanes, and spinning on it could starve the worker that is between. */
static bool any_to_steal(const lull_work *work) {
    if (work->nodes) return lull_lanes_have_work(work);
    for (unsigned lane = 0; lull_work_packets(work) && lane < work->lane_count; lane++)
        if (LULL_GET(work->lanes[lane].count)) return true;
    return false;
}

static bool has_somebody_to_ask(const lull_work *work) {
    return !is_staffed_by_node(work) || work->nodes->may_share >> lull_current_node(work->heap) & 1;
}

/* Only a busy worker adds or takes a packet, and one word counts both, so 0 is the end. The rest is
 * hints: packets pass through the lanes' locks. */
static bool await_packet(lull_work *work) {
    for (unsigned turns = 0; !any_to_steal(work); lull_await_workers(work->heap, &turns)) {
        if (!__atomic_load_n(&work->unfinished, __ATOMIC_SEQ_CST)) {
            LULL_SET(work->wanted, false);
            return false;
        }
        if (!LULL_GET(work->wanted) && has_somebody_to_ask(work)) LULL_SET(work->wanted, true);
    }
    return true;
}

bool lull_work_await(lull_work *work) {
    count_busy_worker(work, -LULL_BUSY_WORKER);
    lull_cost idle = lull_idle_begin(work->heap);
    bool has_work = await_packet(work);
    if (has_work) count_busy_worker(work, LULL_BUSY_WORKER);
    lull_idle_end(work->heap, &idle);
    return has_work;
}

static void share(lull_stack *stack, size_t count) {
    lull_work *work = stack->work;
    if (work->overflow && lull_work_packets(work) >= work->limit) {
        work->overflow(work, stack->items, count);
    } else {
        lull_packet *packet = lull_packet_new(work->heap);
        packet->count = count;
        memcpy(packet->items, stack->items, count * sizeof *stack->items);
        if (work->nodes) lull_lanes_note_share(stack);
        lull_lane_push(work, &work->lanes[stack->lane], packet);
    }
    if (LULL_GET(work->wanted)) LULL_SET(work->wanted, false);
    stack->top -= count;
    memmove(stack->items, stack->items + count, lull_stack_count(stack) * sizeof *stack->items);
}

void lull_stack_share_half(lull_stack *stack) { share(stack, lull_stack_count(stack) / 2); }

void lull_stack_flush(lull_stack *stack) {
    for (size_t count; (count = lull_stack_count(stack));)
        share(stack, lull_min(count, LULL_PACKET_ITEMS));
}

static lull_packet *take(const lull_stack *stack) {
    lull_work *work = stack->work;
    lull_packet *packet = NULL;
    for (unsigned i = 0; !packet && i < work->lane_count && lull_work_packets(work); i++)
        packet = lull_lane_take(work, &work->lanes[(stack->lane + i) % work->lane_count], i);
    return packet;
}

bool lull_stack_refill(lull_stack *stack) {
    lull_work *work = stack->work;
    if (!lull_work_packets(work)) return false;
    lull_packet *packet = work->nodes ? lull_lanes_take(stack) : take(stack);
    if (!packet) return false;
    memcpy(stack->items, packet->items, packet->count * sizeof *stack->items);
    stack->top = stack->items + packet->count;
    lull_packet_free(work->heap, packet);
    return true;
}
