/* The evacuator's inner loop, as a template. A collector instantiates it once:
 *
 *     static void evacuate(void *evacuator, unsigned worker) {
 *         lull_evacuate_loop(evacuator, worker, refill_old, watched);
 *     }
 *
 * With LULL_INLINE hooks, it compiles to a serial and a parallel loop with no indirect call.
 *
 * Workers race for an object with a compare-and-swap on its header, after reserving room and before
 * copying. Only the winner scans the copy. The loser needs its address and the kind of its block,
 * so the swap releases and every read of the header acquires. Packets pass through locks, and the
 * pause's end publishes the rest. */
#ifndef LULL_KIT_EVACUATE_LOOP_H
#define LULL_KIT_EVACUATE_LOOP_H

#include <lull/kit/detail/copy_loop.h>

/* A lull_refill_hook that takes whole blocks. */
LULL_INLINE lull_span lull_refill_with_block(lull_copier *copier, lull_span rest, size_t bytes) {
    (void)rest, (void)bytes;
    return lull_blocks_take_old(&copier->evacuator->heap->blocks);
}

/* A copier has an old span for each of the heap's homes. This is the home that it is filling, and
 * the span that it has for any. */
LULL_INLINE unsigned lull_copier_home(const lull_copier *copier) {
    return copier->nodes ? copier->nodes->facing : 0;
}

LULL_INLINE lull_span lull_copier_old_span(const lull_copier *copier, unsigned home) {
    return home == lull_copier_home(copier) ? copier->old_plab : copier->nodes->by_node[home].old;
}

LULL_INLINE void lull_evacuate_loop(lull_evacuator *evacuator, unsigned worker,
                                    lull_refill_hook *refill_old, lull_watched_hook *watched) {
    const lull_heap *heap = evacuator->heap;
    lull_copy_loop serial = {.copier = &evacuator->copiers[worker],
                             .types = heap->types,
                             .kinds = heap->blocks.kinds,
                             .eden_middle = evacuator->eden_middle,
                             .shift = heap->blocks.shift,
                             .tenuring_age = evacuator->tenuring_age,
                             .watched_kinds = evacuator->watched_kinds,
                             .refill_old = refill_old,
                             .watched = watched};
    lull_copy_loop parallel = serial;
    parallel.parallel = true;
    lull_copy_loop on_nodes = serial;
    on_nodes.on_nodes = true;
    on_nodes.parallel = evacuator->parallel;
    if (evacuator->nodes)
        lull_loop_run(&on_nodes);
    else if (evacuator->parallel)
        lull_loop_run(&parallel);
    else
        lull_loop_run(&serial);
}

#endif
