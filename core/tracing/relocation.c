/* The ends of a relocation by forwarding headers. */
#include <lull/kit/forwarding.h>

static void restore(void *context, lull_ref object) {
    (void)context;
    uint64_t header = lull_header_of(object);
    if (!(header & LULL_HEADER_FORWARDED))
        lull_set_header(object, header & ~LULL_HEADER_SELF_FORWARDED);
}

void lull_restore_kept(lull_heap *heap, uint32_t block) {
    heap->blocks.table[block].has_kept = false;
    lull_visit_condemned(heap, block, restore, NULL);
}

typedef struct root_update {
    lull_heap *heap;
    lull_update_hook *update;
} root_update;

static bool update_root(void *context, lull_slot *root) {
    const root_update *self = context;
    if (lull_is_condemned(self->heap, root->raw)) root->raw = self->update(self->heap, root->raw);
    return false;
}

void lull_update_thread_roots(lull_heap *heap, lull_update_hook *update) {
    root_update self = {heap, update};
    LULL_EACH_THREAD (thread, heap) {
        LULL_EACH_ROOT (root, thread) update_root(&self, (lull_slot *)root);
    }
    lull_visit_all_host_roots(
        heap, (lull_root_visit){LULL_WEAK_ROOTS, LULL_ALL_ROOTS, update_root, &self});
}
