/* The shadow model: for each object, a record outside the heap of what it must hold. Every access
 * goes to both, under the record's lock, and everything that is read is compared. */
#ifndef LULL_CHECK_MODEL_H
#define LULL_CHECK_MODEL_H

#include "journal.h"
#include <lull/kit/detail/references.h>
#include <lull/kit/marker.h>
#include <lull/lull.h>

typedef enum shape { NODE, WIDE, VECTOR, BLOB, SHAPES } shape;

enum { NODE_SLOTS = 3, GLOBALS = 64 };

/* Every shape starts like this. The dialect says where its slots are; a blob has bytes instead. */
typedef struct object {
    lull_header header;
    uintptr_t length_or_decoy; /* A decoy looks like a reference, and must never change. */
    uint64_t id;
    lull_slot slots[];
} object;

/* Unlike lull_object_of, these read nothing, so they can be given a reference that is wrong. */
LULL_INLINE object *object_at(lull_ref ref) {
    return (object *)((uintptr_t)ref - LULL_REFERENCE_OFFSET);
}
LULL_INLINE lull_ref reference_to(object *start) { return (char *)start + LULL_REFERENCE_OFFSET; }

/* An object's second life begins when its finalizer runs. */
enum { FIRST_LIFE, SECOND_LIFE, LIVES };

typedef struct record {
    lull_lock lock;
    shape shape;
    uint32_t slot_count, hash;
    uintptr_t length_or_decoy;
    shadow_ref *slots;
    lull_ref audited_at;

    uint64_t lasting_header;
    uint32_t life, lives_ended; /* It must not be met in a life that was seen to end. */
    bool has_finalizer;
    uint32_t table_user; /* The one thread that uses it as a key. */
    shadow_ref tabled;   /* Its value in the weak table. */

    /* A loader is known by the object in its static slot. */
    shadow_ref loader;        /* Of its type. */
    const lull_type *defined; /* By the loader that it stands for. */
    uint32_t unloadings;
} record;

typedef struct model {
    lull_heap *heap;
    journal *log;
    struct extras *extras; /* The dialect's. */
    lull_slot *globals;
    record *records; /* By id. */
    uint32_t record_count;
} model;

/* A reference, and what the model says it is. Valid until the thread's next safepoint. */
typedef struct value {
    lull_ref ref;
    shadow_ref word;
} value;

enum { MAX_THREADS = 4 };

/* One thread's view. Players are numbered from 1. */
typedef struct client {
    model *model;
    lull_mutator *m;
    uint32_t number;
} client;

LULL_INLINE record *record_of(const client *self, shadow_ref subject) {
    return &self->model->records[id_in(subject)];
}

/* Sets up the rest of a model that has its heap and its journal. */
void model_init(const client *self, size_t max_objects);

_Noreturn void fail(const client *self, shadow_ref about, shadow_ref also_about, const char *format,
                    ...) __attribute__((format(printf, 4, 5)));

/* Fails with the mutator's last error if `result` is NULL. */
void *needed(const client *self, void *result);

void note(const client *self, const char *action, value holder, uint32_t slot, shadow_ref what);

/* Fails unless `ref` is what the model says. `where` is for the message. */
value expect(const client *self, lull_ref ref, shadow_ref expected, const char *where);

/* The same for what `holder` holds. */
value expect_in(const client *self, lull_ref ref, shadow_ref expected, const char *where,
                shadow_ref holder);

/* The id of the object that starts at an address that may be anything; 0 if there is none. */
uint32_t id_at(const model *shadow, const void *address);

value the_globals(void);
uint32_t slot_count(const client *self, value holder);
bool is_null_at(const client *self, value holder, uint32_t slot);

/* A safepoint. A large object may be null: a collector that never moves may have no run for it. */
value create(const client *self, shape form, uint32_t length);

/* Gives a record to an object that is zeroed but for its header and a length. */
value enrol_object(const client *self, object *fresh, shape form, uint32_t length);

/* The collector has taken the object for unreachable in this life, so from now on it must be. */
void end_life(const client *self, shadow_ref subject, uint32_t life, const char *evidence);

typedef enum route { BY_STORE, BY_INIT, BY_SWAP, BY_FAILED_SWAP } route;

value read_slot(const client *self, value holder, uint32_t slot, bool weakly);
void write_slot(const client *self, value holder, uint32_t slot, value content, route how);
void copy_slots(const client *self, value to, uint32_t to_slot, value from, uint32_t from_slot,
                uint32_t count);
void check_hash(const client *self, value subject);

/* Checks all that the globals reach, through the weak table too. No other thread may be playing. */
void audit(const client *self);

#endif
