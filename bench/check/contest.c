/* Races between mutators for one slot, which the model's locks rule out everywhere else. */
#include "dialect.h"
#include <inttypes.h>

/* These objects are not in the model, and vouch for themselves. */
static uint64_t count_in(const client *self, lull_ref ref) {
    const object *entry = object_at(ref);
    if (ref && entry->length_or_decoy != ~entry->id)
        fail(self, 0, 0, "lost or changed: an object that threads raced to store, at %p", ref);
    return ref ? entry->id - UINT32_MAX : 0;
}

static lull_slot *contested(const game *played, lull_ref arena, uint32_t which) {
    return arena ? slot_in(object_at(arena), NODE, which) : &played->contested[which];
}

void begin_contest(const client *self, game *played) {
    played->contested = needed(self, lull_globals_new(self->m, CONTESTED_GLOBALS));
    lull_store(self->m, NULL, &played->contested[ARENA],
               reference_to(needed(self, allocate(self, NODE, 0))));
}

void contend(player *self) {
    lull_mutator *m = self->me.m;
    object *entry = needed(&self->me, allocate(&self->me, NODE, 0));
    lull_ref holder = roll(self, 2) ? lull_load(m, &self->game->contested[ARENA]) : NULL;
    lull_slot *counter = contested(self->game, holder, COUNTER);
    lull_slot *mailbox = contested(self->game, holder, MAILBOX);
    lull_ref latest = lull_load(m, counter);
    do {
        entry->id = count_in(&self->me, latest) + 1 + UINT32_MAX;
        entry->length_or_decoy = ~entry->id;
        lull_interleave("contend");
    } while (!lull_compare_and_swap(m, holder, counter, &latest, reference_to(entry)));
    LULL_ADD(self->game->swaps_won, 1);
    count_in(&self->me, lull_load(m, mailbox));
    lull_store(m, holder, mailbox, latest);
}

void check_contest(const client *self, const game *played) {
    lull_ref arena = lull_load(self->m, &played->contested[ARENA]);
    uint64_t count = count_in(self, lull_load(self->m, &played->contested[COUNTER])) +
                     count_in(self, lull_load(self->m, contested(played, arena, COUNTER)));
    if (count != played->swaps_won)
        fail(self, 0, 0,
             "%" PRIu64 " compare-and-swaps succeeded, but their counters are at %" PRIu64,
             played->swaps_won, count);
}
