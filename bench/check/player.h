/* One thread of a random program. */
#ifndef LULL_CHECK_PLAYER_H
#define LULL_CHECK_PLAYER_H

#include "model.h"

enum { FRAME_ROOTS = 4, MAX_FRAMES = 6, HANDLES = 8, PINS = 3 };

/* An operation allocates at most this many modelled objects. */
enum { OBJECTS_PER_OPERATION = 5 };

/* A counter and a mailbox, and an object that holds the same again. */
enum { COUNTER, MAILBOX, ARENA, CONTESTED_GLOBALS };

enum { WATCHES = 128, LOADERS = 16, STRINGS = 32 };

/* What the model knows of a reference object, which a global holds. */
typedef struct watch {
    lull_lock lock;
    lull_slot *global;
    unsigned kind; /* A lull_strength, or EPHEMERON. */
    shadow_ref referent, value;
    uint32_t life; /* The referent's, when the reference was made. */
    bool is_owed_to_queue, cleared_by_program;
} watch;

/* What all of a round's players share. */
typedef struct game {
    model shadow;
    uint64_t without; /* Bit n: operation n is left out. */
    bool calm;        /* Few cycles are asked for, so that what follows one can run its course. */
    size_t linked_bytes;  /* Ever linked into the graph, which bounds what can be live. */
    lull_slot *contested; /* Globals that threads race for, with no lock. */
    uint64_t swaps_won;

    watch watches[WATCHES];
    lull_slot *queue, *strings;
    lull_slot *loaders; /* Weak references to them. */
    lull_lock rescue_lock;
    bool rescues_no_more;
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

/* references.c */
void begin_watching(const client *self, game *played);
void refer_to(player *self, value subject);
void make_references(player *self);
void read_references(player *self);
void clear_reference(player *self);
void poll_queue(player *self);

/* Reads every reference. */
void check_references(const client *self, game *played);

/* Clears the soft references, unless the next marking must. */
void give_up_soft_references(const client *self, game *played);

/* Fails unless all of them, or all but the phantom ones, have been cleared and queued. */
void check_all_cleared(const client *self, game *played, bool phantoms_too);

/* tables.c */
void use_weak_table(player *self);
void intern(player *self);

/* A new weak reference to an interned string. A safepoint. */
lull_ref watch_a_string(const client *self);

/* finalizers.c */
void begin_finalizing(const client *self, game *played, bool on_own_thread);
void stop_rescuing(game *played);
void make_finalizable(player *self);
void run_finalizers(player *self);

/* loaders.c */
void instantiate(player *self);

/* An instance of some loader's type. A safepoint. */
value create_loaded(player *self);

/* Checks the way from an instance, or null, to its loader's static. */
void check_loader_of(const client *self, value instance);

/* ending.c */
void collect_as_declared(const client *self);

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
