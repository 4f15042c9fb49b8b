/* One thread of a random program. */
#ifndef LULL_CHECK_PLAYER_H
#define LULL_CHECK_PLAYER_H

#include "model.h"

enum { FRAME_ROOTS = 4, MAX_FRAMES = 6, HANDLES = 8, PINS = 3 };

/* An operation allocates at most this many modelled objects. */
enum { OBJECTS_PER_OPERATION = 5 };

/* A counter and a mailbox, and an object that holds the same again. */
enum { COUNTER, MAILBOX, ARENA, CONTESTED_GLOBALS };

/* What all of a round's players share. */
typedef struct game {
    model shadow;
    uint64_t without; /* Bit n: operation n is left out. */
    bool calm;        /* Few cycles are asked for, so that what follows one can run its course. */
    bool lonely; /* Threads are often alone in the heap, or keep what they make to themselves. */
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
    held handles[HANDLES], ballast, instance;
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

/* Those of every dialect, and then this dialect's own. NULL after the last. */
const operation *operation_at(unsigned index);

/* Returns false if the game is calm, and nothing was asked for. */
bool request_collection(player *self, lull_collection collection, const char *action);
bool request_clears_references(const lull_heap *heap);
void interrupt_processing(player *self);

/* Makes a short list that only the player's stack leads to. */
void hoard(player *self);

void player_attach(player *self);
void player_take_turn(player *self);

/* Checks all that the player holds, lets go of it, and detaches. */
void player_leave(player *self);

void begin_contest(const client *self, game *played);
void contend(player *self);

/* Checks the contested counters against the swaps that were won. */
void check_contest(const client *self, const game *played);

/* ending.c */
void collect_as_declared(const client *self);

/* As many collections as must find all that is unreachable now. The heap has a marker. */
void process_references(const client *self);
void drop(const client *self, lull_slot *globals, size_t count);

/* Drops everything, and sees that it is cleared, finalized, unloaded and reclaimed. */
void check_reclaiming(const client *self, game *played);

/* For the operations. */
LULL_INLINE uint32_t roll(player *self, uint32_t sides) {
    return (uint32_t)((lull_random(&self->random) >> 32) * sides >> 32);
}

/* A value in a frame of its own, for the length of a safepoint. */
typedef struct kept_value {
    lull_root *root;
    shadow_ref word;
} kept_value;

kept_value keep(player *self, value content);
value read_kept(player *self, kept_value kept);

/* Pops its frame, and any above. */
value release_kept(player *self, kept_value kept);

value read_root(player *self, uint32_t index);
void write_root(player *self, uint32_t index, value content);
value read_held(player *self, const held *kept);
void hold(player *self, held *kept, value content);
void release_held(player *self, held *kept);
void release_pin(player *self, struct pinned *pinned);
void push_frame(player *self);
void pop_frame(player *self);
void detach(player *self);

/* An object with slots, or the globals, at the end of a short random walk. */
value pick_holder(player *self);

/* Anything that a slot can hold. */
value pick_value(player *self);

/* Counts a new object against what may be live, and returns whether there is room for it. */
bool may_link(player *self, value fresh);

/* These take a reference out of the graph, and put one in. */
value take_any(player *self);
void put_anywhere(player *self, value content);

#endif
