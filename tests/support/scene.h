/* A heap to stage a scenario in: a mutator, three types, the events so far, and a way to hold the
 * concurrent cycle at a chosen point. Functions that assert are for the main thread only. */
#ifndef LULL_TESTS_SCENE_H
#define LULL_TESTS_SCENE_H

#include "seed.h"
#include <lull/kit/heap.h>
#include <lull/lull.h>
#include <pthread.h>
#include <semaphore.h>

/* Entries of a cmocka table. The test's state is the collector's name. */
#define ON(collector, test)                                                                        \
    { #test " (" collector ")", test, NULL, NULL, (void *)(collector) }
#define ON_BOTH(test) ON("cms", test), ON("g1", test)

/* The bound of a loop that runs until something has been seen. */
#define PATIENCE 100000

/* Names for a scene's roots. */
enum { KEPT, SCRATCH, HOLDER, SUBJECT, SCENE_ROOTS };

typedef struct scene {
    lull_heap *heap;
    lull_mutator *m;
    lull_root *roots;
    const lull_type *node, *vector, *blob;
    uint64_t random;

    const char *hold_point;
    bool held;
    sem_t arrived;

    lull_event *events;
    size_t event_count;
} scene;

/* `options` override a small, verified heap that starts no cycle until it is asked to or full,
 * and in which g1 evacuates all of its candidates. */
scene *scene_open(const char *collector, const char *options);
scene *scene_open_with(const lull_collector *collector, const char *options);

/* For any collector: it has no options but `base` and then `options`. */
scene *scene_open_bare(const lull_collector *collector, const char *base, const char *options);
const lull_collector *named(const char *collector);

/* The first ends the cycle and verifies the heap; the second destroys it as it is. */
void scene_close(scene *s);
void scene_destroy(scene *s);

bool is_g1(const scene *s);
void assert_sound(scene *s);

/* The verifier must fail, naming all three. `holder` is NULL for a root. */
void assert_broken(scene *s, const char *invariant, lull_ref holder, const void *slot);

/* Starts a cycle, or resumes the held one, and returns when its leader next reaches `point`. */
void run_cycle_to(scene *s, const char *point);
void release_leader(scene *s);
void finish_cycle(scene *s);
void run_cycle(scene *s);

/* The points of this collector's cycle, in order, ending with NULL. */
const char *const *cycle_points(const scene *s);
bool is_pause(const char *point);

/* Brings `events` up to date. */
void read_events(scene *s);

/* NULL matches any kind or cause. */
size_t count_events(scene *s, const char *kind, const char *cause);
uint64_t counter(const scene *s, const char *name);
lull_collection_counts collections(const scene *s);

/* Waits in a blocking region, from any thread. It aborts rather than hang. */
void await_post(scene *s, sem_t *semaphore);

/* Another mutator thread. Its scene has the host's heap and types, and roots of its own. */
typedef bool guest_main(scene *s, void *context);
typedef struct guest guest;
guest *guest_start(scene *host, guest_main *run, void *context);

/* Asserts that `run` returned true. */
void guest_join(scene *host, guest *g);

#endif
