/* The end of a round, for references, finalizers and loaders. */
#include "extras.h"
#include <inttypes.h>

static void check_records(const client *self) {
    for (uint32_t id = GLOBALS_ID + 1; id < self->model->record_count; id++) {
        const record *truth = record_of(self, word_for(id));
        if (truth->has_finalizer && truth->life == FIRST_LIFE)
            fail(self, word_for(id), 0, "not finalized: object %" PRIu32 " is unreachable", id);
        if (truth->defined && truth->unloadings != 1)
            fail(self, word_for(id), 0,
                 "not unloaded once: the dead loader of object %" PRIu32 " was, %" PRIu32 " times",
                 id, truth->unloadings);
    }
}

/* The first marking revives what awaits finalization, so only the second can end everything. */
static void check_processing(const client *self) {
    lull_store(self->m, NULL, extras_of(self)->strings, watch_a_string(self));
    give_up_soft_references(self);
    process_references(self);
    check_all_cleared(self, false);
    if (!lull_reference_refers_to(self->m, lull_load(self->m, extras_of(self)->strings), NULL))
        fail(self, 0, 0, "not cleared: only the table of interned strings holds a string");
    drop(self, extras_of(self)->strings, 1);

    /* A finalizer has no safepoint, so the next pause comes after one that lull's thread is in. */
    lull_run_finalizers(self->m, SIZE_MAX);
    process_references(self);
    check_all_cleared(self, true);
    check_records(self);
}

void end_extras(const client *self) {
    const lull_heap *heap = self->model->heap;
    drop(self, extras_of(self)->strings, STRINGS);
    if (heap->marker) check_processing(self);

    for (size_t i = 0; i < WATCHES; i++) drop(self, extras_of(self)->watches[i].global, 1);
    drop(self, extras_of(self)->loaders, LOADERS);
    drop(self, extras_of(self)->queue, 1);
    drop(self, extras_of(self)->weak_table, 1);
    drop(self, lull_own_global(heap, LULL_INTERNED_STRINGS), 1);
}
