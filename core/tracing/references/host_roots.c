#include "tracing/references/host_roots.h"
#include "tracing/references/discovery.h"
#include <lull/kit/marker.h>

void lull_visit_all_host_roots(lull_heap *heap, lull_root_visit visit) {
    if (!heap->host.visit_roots) return;
    lull_root_strength weakest = visit.strength;
    LULL_EACH_THREAD (thread, heap)
        for (visit.strength = LULL_STRONG_ROOTS; visit.strength <= weakest; visit.strength++)
            lull_visit_host_roots(thread, visit);
}

/* Greying marks nothing yet, so objects that only lead to each other are all found unreached. */
static bool revive(void *context, lull_slot *root) {
    lull_stack *stack = context;
    if (!lull_is_unreached(stack->work->heap, root->raw)) return false;
    lull_stack_push(stack, lull_grey_entry(root->raw));
    root->raw = NULL;
    return false;
}

void lull_revive_roots_of(lull_thread *thread, void *context) {
    (void)context;
    lull_stack stack;
    lull_stack_init(&stack, &thread->heap->marker->work, thread->number);
    lull_visit_host_roots(
        thread, (lull_root_visit){LULL_FINALIZABLE_ROOTS, LULL_ALL_ROOTS, revive, &stack});
    lull_stack_flush(&stack);
}

static bool clear_if_unreached(void *heap, lull_slot *root) {
    if (lull_is_unreached(heap, root->raw)) root->raw = NULL;
    return false;
}

void lull_clear_weak_roots_of(lull_thread *thread, void *context) {
    (void)context;
    lull_visit_host_roots(thread, (lull_root_visit){LULL_WEAK_ROOTS, LULL_ALL_ROOTS,
                                                    clear_if_unreached, thread->heap});
}

static bool enter_stage(lull_heap *heap, lull_host_stage stage, lull_thread_action *action) {
    if (!heap->host.visit_roots || heap->references->host_stage >= stage) return false;
    heap->references->host_stage = stage;
    LULL_EACH_THREAD (thread, heap) action(thread, NULL);
    return true;
}

bool lull_revive_finalizable_roots(lull_heap *heap) {
    return enter_stage(heap, LULL_HOST_REVIVED, lull_revive_roots_of);
}

bool lull_end_marking(lull_heap *heap) {
    enter_stage(heap, LULL_HOST_CLEARED, lull_clear_weak_roots_of);
    if (LULL_HOSTED_MODEL) lull_list_late_keys(heap);
    return lull_references_begin_clearing(heap);
}

static bool forward_or_clear(void *heap, lull_slot *root) {
    root->raw = after_evacuation(heap, root->raw);
    return lull_may_move_soon(heap, root->raw);
}

void lull_forward_weak_roots_of(lull_thread *thread, lull_root_scope scope) {
    lull_visit_host_roots(
        thread, (lull_root_visit){LULL_WEAK_ROOTS, scope, forward_or_clear, thread->heap});
}
