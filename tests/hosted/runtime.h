/* The check's dialect for tagged.h: a small runtime that uses all of <lull/host.h> but fork. */
#ifndef TESTS_HOSTED_RUNTIME_H
#define TESTS_HOSTED_RUNTIME_H

#include "check/dialect.h"

enum { STACK_ROOTS = MAX_FRAMES * FRAME_ROOTS + 8, MOURNERS = 48, VECTORS = 96, KEYS = 3 };

/* A finalizable or a weak root. */
typedef struct mourner {
    lull_slot root;
    bool is_changed;
    shadow_ref subject; /* 0 if it is unused. */
    lull_slot *keeper;  /* A handle that keeps the subject alive for a while, or NULL. */
    lull_slot due;      /* A strong root, from when the subject is revived. */
    bool due_is_changed;
} mourner;

typedef struct host_thread {
    lull_mutator *m; /* NULL while it is detached. */
    bool is_asked_to_poll, newest_needs_barrier;
    uint32_t allocations, depth;
    lull_root stack[STACK_ROOTS];
    bool is_changed[STACK_ROOTS];
    mourner finalizable[MOURNERS], weak[MOURNERS];
} host_thread;

/* What the model knows of a weak vector, which a global holds. Only some of a long one's keys are
 * used. */
typedef struct watched_vector {
    lull_lock lock;
    lull_slot *global;
    uint32_t key_count, spacing;
    shadow_ref keys[KEYS], value;
} watched_vector;

struct extras {
    host_thread threads[1 + MAX_THREADS];
    watched_vector vectors[VECTORS];
};

LULL_INLINE host_thread *host_of(const client *self) {
    return &self->model->extras->threads[self->number];
}

/* objects.c */
lull_layout layout_for(shape form, uint32_t length);

/* These two return an object that is zeroed but for its header. The first is a safepoint. */
object *allocate_layout(const client *self, lull_layout layout);
object *format_object(const client *self, void *memory, lull_layout layout);

/* images.c */
void load_image(player *self);

/* vectors.c */
void make_vector(player *self);
void write_vector(player *self);
void read_vectors(player *self);
void put_in_a_vector(player *self, value content);

/* Mostly an object that nothing else holds. A safepoint. */
value pick_subject(player *self);

/* Empties each value that has no key to die with. */
void drop_unkeyed_values(const client *self);
void check_vectors_cleared(const client *self);

/* mourners.c */
void make_finalizable(player *self);
void make_weak_root(player *self);
void attend_to_mourners(player *self);

/* Returns NULL if the thread has no weak root to spare. */
mourner *watch_weakly(const client *self, value subject);

/* A thread that is detached has no roots, so handles hold what awaits finalization meanwhile. */
void hand_over_mourners(const client *self);
void take_over_mourners(const client *self, host_thread *from);

/* Fails unless the subjects of the thread's finalizable roots, or its weak ones, have all died. */
void check_all_finalized(const client *self);
void check_weak_roots_cleared(const client *self);

#endif
