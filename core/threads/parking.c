/* Threads that have been blocked for several pauses are parked, and no pause looks at them. They
 * keep STOP in their poll word, and take the world lock to come back. Whoever needs their roots
 * visits them a few at a time, outside pauses; one that comes back first visits its own. */
#include "threads/safepoints.h"
#include <lull/kit/stacks.h>

enum { IDLE_PAUSES = 4, ROOTS_PER_STEP = 4096, ROOTS_PER_THREAD = 64 };

static void move_to(lull_link *ring, lull_thread *thread) {
    lull_link_remove(&thread->link);
    lull_link_insert(ring, &thread->link);
}

static bool has_young_roots(const lull_thread *thread) {
    return thread->heap->young && lull_has_changed_roots(thread);
}

/* The holder of the world lock may wait for a thread that is zeroing to come back, so that thread
 * must not need the lock. Its change of its poll word comes between its count and this read. */
static bool may_be_zeroing(const lull_thread *thread) {
    return lull_is_anyone_zeroing(thread->heap);
}

bool lull_park_if_idle(lull_thread *thread) {
    lull_world *world = &thread->heap->world;
    lull_safepoints *safepoints = safepoints_of(thread->heap);
    if (!world->parks || !lull_is_mutator(thread) || thread->heap->host.visit_roots ||
        thread->idle_pauses < IDLE_PAUSES || has_young_roots(thread) || may_be_zeroing(thread))
        return false;
    __atomic_fetch_or(&thread->mutator.poll, POLL_PARKED, __ATOMIC_SEQ_CST);
    thread->visited_in = safepoints->visits;
    move_to(&safepoints->parked, thread);
    LULL_SUB(world->active_mutators, 1);
    return true;
}

static void visit_whole_stack(lull_thread *thread, void *context) {
    const lull_safepoints *safepoints = context;
    safepoints->visitor(safepoints->visitor_context, thread, thread->root_base,
                        thread->mutator.root_top);
}

void lull_unpark(lull_thread *thread, bool stays_stopped) {
    lull_world *world = &thread->heap->world;
    lull_safepoints *safepoints = safepoints_of(thread->heap);
    if (thread->visited_in != safepoints->visits) {
        if (safepoints->unvisited.next == &thread->link) safepoints->visited_roots = 0;
        visit_whole_stack(thread, safepoints);
    }
    thread->idle_pauses = 0;
    thread->mutator.barriers = world->barriers;
    thread->mutator.watched_kinds = world->watched_kinds;
    move_to(&world->active, thread);
    LULL_ADD(world->active_mutators, 1);
    __atomic_fetch_and(&thread->mutator.poll,
                       ~(uint32_t)(POLL_PARKED | (stays_stopped ? 0 : POLL_STOP)),
                       __ATOMIC_SEQ_CST);
    /* A waking thread that has seen STOP, and then does not see PARKED, waits for this. */
    if (!stays_stopped) lull_signal_raise(&safepoints->released);
}

void lull_reset_watermarks(lull_heap *heap) {
    LULL_EACH_THREAD (thread, heap) {
        if (LULL_GET(thread->mutator.poll) & POLL_PARKED) lull_unpark(thread, true);
        thread->mutator.root_watermark = thread->root_base;
    }
}

void lull_visit_roots(lull_heap *heap, lull_roots_visitor *visitor, void *context) {
    lull_share_roots(heap, 1, visitor, context);
}

void lull_share_roots(lull_heap *heap, unsigned workers, lull_roots_visitor *visitor,
                      void *context) {
    lull_safepoints *safepoints = safepoints_of(heap);
    safepoints->visitor = visitor;
    safepoints->visitor_context = context;
    lull_share_threads(heap, workers, LULL_ACTIVE_THREADS, visit_whole_stack, safepoints);
    safepoints->visited_roots = 0;
    safepoints->visits++;
    if (safepoints->parked.next == &safepoints->parked) return;
    lull_link *first = safepoints->parked.next, *last = safepoints->parked.previous;
    first->previous = safepoints->unvisited.previous;
    first->previous->next = first;
    last->next = &safepoints->unvisited;
    safepoints->unvisited.previous = last;
    lull_ring_clear(&safepoints->parked);
}

size_t lull_visit_parked_roots(lull_heap *heap, bool in_pause) {
    lull_safepoints *safepoints = safepoints_of(heap);
    size_t work = 0;
    while (work < lull_min(ROOTS_PER_STEP, 2 * heap->settings.step_size) &&
           safepoints->unvisited.next != &safepoints->unvisited) {
        lull_thread *thread = lull_thread_at(safepoints->unvisited.next);
        lull_root *first = thread->root_base + safepoints->visited_roots;
        size_t count = lull_min((size_t)(thread->mutator.root_top - first), ROOTS_PER_STEP);
        safepoints->visitor(safepoints->visitor_context, thread, first, first + count);
        safepoints->visited_roots += count;
        work += count + ROOTS_PER_THREAD;
        if (first + count < thread->mutator.root_top) continue;
        safepoints->visited_roots = 0;
        thread->visited_in = safepoints->visits;
        if (has_young_roots(thread))
            lull_unpark(thread, in_pause);
        else
            move_to(&safepoints->parked, thread);
    }
    return work;
}
