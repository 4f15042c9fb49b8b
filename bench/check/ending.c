/* The end of a round: with nothing reachable, everything must go, and in the right order. */
#include "dialect.h"
#include <inttypes.h>
#include <lull/kit/detail/measuring.h>

void collect_as_declared(const client *self) {
    lull_await_cycle(self->m);
    for (uint32_t done = 0; done < self->model->heap->collector->reclaims_within; done++) {
        note(self, "asked for a cycle, and waited", (value){0}, NO_SLOT, 0);
        lull_collect(self->m, LULL_COLLECT_CONCURRENT);
        lull_await_cycle(self->m);
    }
}

void process_references(const client *self) {
    if (!self->model->heap->marker->lists_references) {
        note(self, "collected fully", (value){0}, NO_SLOT, 0);
        lull_collect_because(lull_thread_of(self->m), LULL_COLLECT_FULL, "request");
        lull_await_cycle(self->m);
    } else {
        collect_as_declared(self);
    }
}

void drop(const client *self, lull_slot *globals, size_t count) {
    for (size_t i = 0; i < count; i++) lull_store(self->m, NULL, &globals[i], NULL);
}

/* A collector may keep a block open for each of its workers. */
void check_reclaiming(const client *self, game *played) {
    const lull_heap *heap = self->model->heap;
    stop_rescuing(self);
    for (uint32_t slot = 0; slot < GLOBALS; slot++)
        write_slot(self, the_globals(), slot, (value){0}, BY_STORE);
    drop(self, played->contested, CONTESTED_GLOBALS);
    end_extras(self);
    collect_as_declared(self);
    uint64_t used = lull_stats_read(heap).used_bytes;
    if (used > heap->settings.workers * heap->blocks.size)
        fail(self, 0, 0,
             "not reclaimed: nothing is reachable, but %s is in use after the %" PRIu32
             " collections that the collector declares",
             lull_format_size(used).text, heap->collector->reclaims_within);
}
