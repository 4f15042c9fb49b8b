/* One thread of a random program. */
#ifndef LULL_CHECK_PLAYER_H
#define LULL_CHECK_PLAYER_H

#include "model.h"

enum { FRAME_ROOTS = 4, MAX_FRAMES = 6, HANDLES = 8, PINS = 3 };

/* An operation allocates at most this many modelled objects. */
enum { OBJECTS_PER_OPERATION = 4 };

/* A counter and a mailbox, and an object that holds the same again. */
enum { COUNTER, MAILBOX, ARENA, CONTESTED_GLOBALS };

/* What all of a round's players share. */
typedef struct game {
    model shadow;
    uint64_t without; /* Bit n: operation n is left out. */
    bool calm;        /* Few cycles are asked for, so that what follows one can run its course. */
    size_t linked_bytes;  /* Ever linked into the graph, which bounds what can be live. */
    lull_slot *contested; /* Globals that threads race for, with no lock. */
    uint64_t swaps_won;
} game;

typedef struct held {
    lull_slot *handle; /* NULL if unused. */
    shadow_ref word;
} held;

typedef struct player {
    client me;
    game *game;
    uint64_t random, played;
    lull_root *stack;
    uint32_t root_count;
    shadow_ref roots[MAX_FRAMES * FRAME_ROOTS];
    held handles[HANDLES], ballast;
    struct pinned {
        lull_pinned *pin;
        value at;
        uint32_t watcher; /* The handle that may still refer to it too. */
    } pins[PINS];
} player;

typedef struct operation {
    const char *name;
    unsigned weight;
    void (*run)(player *self);
} operation;

/* Ends with a zeroed one. */
extern const operation operations[];

void player_attach(player *self);
void player_take_turn(player *self);

/* Checks all that the player holds, lets go of it, and detaches. */
void player_leave(player *self);

void begin_contest(const client *self, game *played);
void contend(player *self);

/* Checks the contested counters against the swaps that were won. */
void check_contest(const client *self, const game *played);

/* For the operations. */
LULL_INLINE uint32_t roll(player *self, uint32_t sides) {
    return (uint32_t)((lull_random(&self->random) >> 32) * sides >> 32);
}

value read_root(player *self, uint32_t index);
void write_root(player *self, uint32_t index, value content);
value read_held(player *self, const held *kept);
void release_held(player *self, held *kept);
void release_pin(player *self, struct pinned *pinned);
void push_frame(player *self);
void pop_frame(player *self);
void detach(player *self);

/* An object with slots, or the globals, at the end of a short random walk. */
value pick_holder(player *self);

/* Anything that a slot can hold. */
value pick_value(player *self);

#endif
