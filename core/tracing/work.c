#include "numa/numa.h"
#include <lull/kit/heap.h>
#include <lull/kit/work.h>
#include <string.h>

bool lull_work_init(lull_work *work, lull_heap *heap) {
    work->heap = heap;
    work->lane_count = (unsigned)heap->settings.workers;
    work->lanes = lull_metadata_new(heap, work->lane_count * sizeof *work->lanes);
    return work->lanes && (!heap->blocks.numa || lull_lanes_init(work));
}

void lull_work_clear(lull_work *work) {
    for (lull_pile *lane = work->lanes; lane < work->lanes + work->lane_count; lane++) {
        lull_packet_free_chain(work->heap, lane->top);
        lane->top = NULL;
    }
    work->packets = 0;
}

void lull_work_join(lull_work *work) { __atomic_fetch_add(&work->busy, 1, __ATOMIC_SEQ_CST); }

/* The count runs ahead of the lanes, and spinning on it could starve the worker that is between. */
static bool any_to_steal(const lull_work *work) {
    for (unsigned lane = 0; LULL_GET(work->packets) && lane < work->lane_count; lane++)
        if (LULL_GET(work->lanes[lane].top)) return true;
    return false;
}

/* Only a busy worker holds or shares work, and it goes idle only after finding every lane empty.
 * So once nobody is busy, nothing is left. */
bool lull_work_await(lull_work *work) {
    if (work->nodes && work->nodes->staffed) return lull_lanes_await(work);
    __atomic_fetch_sub(&work->busy, 1, __ATOMIC_SEQ_CST);
    for (unsigned turns = 0;; lull_relax(&turns)) {
        if (any_to_steal(work)) {
            lull_work_join(work);
            return true;
        }
        if (!__atomic_load_n(&work->busy, __ATOMIC_SEQ_CST)) {
            LULL_SET(work->wanted, false);
            return false;
        }
        if (!LULL_GET(work->wanted)) LULL_SET(work->wanted, true);
    }
}

static void share(lull_stack *stack, size_t count) {
    lull_work *work = stack->work;
    if (work->overflow && LULL_GET(work->packets) >= work->limit) {
        work->overflow(work, stack->items, count);
    } else {
        lull_packet *packet = lull_packet_new(work->heap);
        packet->count = count;
        memcpy(packet->items, stack->items, count * sizeof *stack->items);
        if (work->nodes) lull_lanes_note_share(stack);
        LULL_ADD(work->packets, 1);
        lull_pile_push(&work->lanes[stack->lane], packet);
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
    for (unsigned i = 0; !packet && i < work->lane_count && LULL_GET(work->packets); i++)
        packet = lull_pile_pop(&work->lanes[(stack->lane + i) % work->lane_count]);
    return packet;
}

bool lull_stack_refill(lull_stack *stack) {
    lull_work *work = stack->work;
    if (!LULL_GET(work->packets)) return false;
    lull_packet *packet = work->nodes ? lull_lanes_take(stack) : take(stack);
    if (!packet) return false;
    LULL_SUB(work->packets, 1);
    memcpy(stack->items, packet->items, packet->count * sizeof *stack->items);
    stack->top = stack->items + packet->count;
    lull_packet_free(work->heap, packet);
    return true;
}
