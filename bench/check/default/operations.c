/* The operations that only the default model has. */
#include "extras.h"

void collect_fully(player *self) {
    lull_mutator *m = self->me.m;
    value doomed = create(&self->me, BLOB, 8);
    lull_ref weak = needed(&self->me, lull_reference_new(m, LULL_WEAK, doomed.ref, NULL, NULL));
    lull_root *root = keep(self, (value){weak}).root;
    if (request_collection(self, LULL_COLLECT_FULL, "asked for a full collection") &&
        request_clears_references(self->game->shadow.heap) &&
        !lull_reference_refers_to(m, lull_root_get(root), NULL))
        fail(&self->me, doomed.word, 0,
             "not cleared: a weak reference to %s outlived a request for a full collection",
             describe_word(doomed.word).text);
    lull_frame_pop(m, root);
}

const operation own_operations[] = {
    {"refer", 50, make_references},
    {"get", 70, read_references},
    {"clear", 10, clear_reference},
    {"queue", 20, poll_queue},
    {"table", 50, use_weak_table},
    {"intern", 30, intern},
    {"finalize", 25, make_finalizable},
    {"finalizers", 25, run_finalizers},
    {"loaders", 40, instantiate},
    {"interrupt", 100, interrupt_processing},
    {0},
};
