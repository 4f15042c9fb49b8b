/* Races between mutators for one slot, which the model's locks rule out everywhere else. */
#include "player.h"
#include <inttypes.h>

/* These objects are not in the model, and vouch for themselves. */
static uint64_t count_in(const client *self, const object *entry) {
    if (entry && entry->length_or_decoy != ~entry->id)
        fail(self, 0, 0, "lost or changed: an object that threads raced to store, at %p",
             (void *)entry);
    return entry ? entry->id - UINT32_MAX : 0;
}

void begin_contest(const client *self, game *played) {
    played->contested = needed(self, lull_globals_new(self->m, CONTESTED_GLOBALS));
    lull_store(self->m, NULL, &played->contested[ARENA],
               needed(self, lull_alloc(self->m, self->model->types[NODE])));
}

void contend(player *self) {
    lull_mutator *m = self->me.m;
    object *entry = needed(&self->me, lull_alloc(m, self->game->shadow.types[NODE]));
    object *holder = roll(self, 2) ? lull_load(m, &self->game->contested[ARENA]) : NULL;
    lull_slot *slots = holder ? holder->slots : self->game->contested;
    lull_ref latest = lull_load(m, &slots[COUNTER]);
    do {
        entry->id = count_in(&self->me, latest) + 1 + UINT32_MAX;
        entry->length_or_decoy = ~entry->id;
        lull_interleave("contend");
    } while (!lull_compare_and_swap(m, holder, &slots[COUNTER], &latest, entry));
    LULL_ADD(self->game->swaps_won, 1);
    count_in(&self->me, lull_load(m, &slots[MAILBOX]));
    lull_store(m, holder, &slots[MAILBOX], latest);
}

void check_contest(const client *self, const game *played) {
    object *arena = lull_load(self->m, &played->contested[ARENA]);
    uint64_t count = count_in(self, lull_load(self->m, &played->contested[COUNTER])) +
                     count_in(self, lull_load(self->m, &arena->slots[COUNTER]));
    if (count != played->swaps_won)
        fail(self, 0, 0,
             "%" PRIu64 " compare-and-swaps succeeded, but their counters are at %" PRIu64,
             played->swaps_won, count);
}
