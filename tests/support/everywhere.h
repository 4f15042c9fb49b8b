/* Scenarios that every collector that reclaims must pass, built in or from docs/examples. */
#ifndef LULL_TESTS_EVERYWHERE_H
#define LULL_TESTS_EVERYWHERE_H

#include "shapes.h"

/* How `reclaim` collects. A scenario runs once in each of its ways that the collector has. */
enum {
    BY_FULL = 1,
    BY_CYCLE = 2,      /* A cycle that processes references. */
    BY_HELD_CYCLE = 4, /* One on a thread of its own, which run_cycle_to can hold. */
    BOTH_WAYS = BY_FULL | BY_CYCLE
};

typedef struct scenario {
    const char *name;
    void (*play)(scene *s);
    unsigned ways;
    const char *options;
} scenario;

#define SCENARIO(play, ways, options)                                                              \
    { #play, play, ways, options }

/* Opens and closes each scene. Returns the exit status. */
int play_everywhere(const scenario *scenarios, size_t count);

/* A full collection, whatever the way. A cycle clears only what is old, so this comes first. */
void make_old(scene *s);

void reclaim(scene *s);

/* The items of the vector in HOLDER. */
void hold_items(scene *s, size_t count);
void *item(scene *s, size_t index);
void set_item(scene *s, size_t index, lull_ref value);

/* These abort if the heap is full. The queue is in SCRATCH, if there is one. */
lull_ref new_reference(scene *s, lull_strength strength, lull_ref referent);
lull_ref new_finalizable(scene *s, size_t id, lull_finalizer *finalizer, void *context);

/* A finalizer, whose context is a size_t. */
void count_finalization(lull_mutator *m, lull_ref object, void *count);

bool is_cleared(scene *s, lull_ref reference);

/* Runs `run` on CROWD other threads, and collects until all have returned. */
enum { CROWD = 3 };
void reclaim_beside(scene *s, guest_main *run, void *context);

/* Asserts that the last error has this status, and this in its message. */
void assert_failed(scene *s, lull_status status, const char *part);

#endif
