/* The end of a round: with nothing reachable, everything must go, and in the right order. */
#include "player.h"
#include <inttypes.h>

void collect_as_declared(const client *self) {
    lull_await_cycle(self->m);
    for (uint32_t done = 0; done < self->model->heap->collector->reclaims_within; done++) {
        note(self, "asked for a cycle, and waited", (value){0}, NO_SLOT, 0);
        lull_collect(self->m, LULL_COLLECT_CONCURRENT);
        lull_await_cycle(self->m);
    }
}

static void process_references(const client *self) {
    if (!self->model->heap->marker->lists_references) {
        note(self, "collected fully", (value){0}, NO_SLOT, 0);
        lull_collect_because(lull_thread_of(self->m), LULL_COLLECT_FULL, "request");
        lull_await_cycle(self->m);
    } else {
        collect_as_declared(self);
    }
}

static void drop(const client *self, lull_slot *globals, size_t count) {
    for (size_t i = 0; i < count; i++) lull_store(self->m, NULL, &globals[i], NULL);
}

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
static void check_processing(const client *self, game *played) {
    lull_store(self->m, NULL, played->strings, watch_a_string(self));
    give_up_soft_references(self, played);
    process_references(self);
    check_all_cleared(self, played, false);
    if (!lull_reference_refers_to(self->m, lull_load(self->m, played->strings), NULL))
        fail(self, 0, 0, "not cleared: only the table of interned strings holds a string");
    drop(self, played->strings, 1);

    /* A finalizer has no safepoint, so the next pause comes after one that lull's thread is in. */
    lull_run_finalizers(self->m, SIZE_MAX);
    process_references(self);
    check_all_cleared(self, played, true);
    check_records(self);
}

/* A collector may keep a block open for each of its workers. */
void check_reclaiming(const client *self, game *played) {
    const lull_heap *heap = self->model->heap;
    stop_rescuing(played);
    for (uint32_t slot = 0; slot < GLOBALS; slot++)
        write_slot(self, the_globals(), slot, (value){0}, BY_STORE);
    drop(self, played->contested, CONTESTED_GLOBALS);
    drop(self, played->strings, STRINGS);
    if (heap->marker) check_processing(self, played);

    for (size_t i = 0; i < WATCHES; i++) drop(self, played->watches[i].global, 1);
    drop(self, played->loaders, LOADERS);
    drop(self, played->queue, 1);
    drop(self, self->model->weak_table, 1);
    drop(self, lull_own_global(heap, LULL_INTERNED_STRINGS), 1);
    collect_as_declared(self);
    uint64_t used = lull_stats_read(heap).used_bytes;
    if (used > heap->settings.workers * heap->blocks.size)
        fail(self, 0, 0,
             "not reclaimed: nothing is reachable, but %s is in use after the %" PRIu32
             " collections that the collector declares",
             lull_format_size(used).text, heap->collector->reclaims_within);
}
