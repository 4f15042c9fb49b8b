/* Roots have no colours, so a thread's are all dealt with before it runs again. A root that has not
 * changed since it was last seen refers to nothing young, and a young cycle skips it. */
#include "zgc.h"

typedef struct visit {
    zgc *gc;
    lull_packet *greys;
} visit;

static bool may_move_soon(const zgc *gc, const lull_slot *root) {
    return lull_is_object(root->raw) && is_young(gc->heap, root->raw);
}

static bool grey_root(void *context, lull_slot *root) {
    visit *self = context;
    lull_zgc_shade(&self->gc->young, &self->greys, root->raw);
    return may_move_soon(self->gc, root);
}

/* No block of the set is freed until every thread has been here, so an address is no other's. */
static bool heal_root(void *context, lull_slot *root) {
    visit *self = context;
    if (lull_is_object(root->raw))
        root->raw = lull_zgc_forward(self->gc, self->gc->relocating, root->raw, NULL);
    return may_move_soon(self->gc, root);
}

/* Only an old marking treats any of them weakly. */
static void visit_host_roots(lull_thread *thread, bool (*apply)(void *, lull_slot *), visit *self) {
    for (lull_root_strength each = LULL_STRONG_ROOTS; each <= LULL_WEAK_ROOTS; each++)
        lull_visit_host_roots(thread, (lull_root_visit){each, LULL_ALL_ROOTS, apply, self});
}

void lull_zgc_grey_roots(lull_thread *thread, void *context) {
    zgc *gc = context;
    visit self = {gc};
    lull_visit_changed_roots(thread, grey_root, &self);
    visit_host_roots(thread, grey_root, &self);
    lull_log_flush(&self.greys, &gc->young.marker.inbox);
    if (!gc->begins_old) return;
    lull_marker_grey_roots(&gc->old.marker, thread, thread->root_base, thread->mutator.root_top);
    lull_marker_grey_host_roots(&gc->old.marker, thread);
}

void lull_zgc_heal_roots(lull_thread *thread, void *context) {
    zgc *gc = context;
    visit self = {gc};
    if (gc->relocating == &gc->young)
        lull_visit_changed_roots(thread, heal_root, &self);
    else
        LULL_EACH_ROOT (root, thread) heal_root(&self, (lull_slot *)root);
    visit_host_roots(thread, heal_root, &self);
}
