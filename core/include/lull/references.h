/* References that do not keep their objects alive, and finalizers. docs/references.md is the guide.
 *
 * Each `_new` and `_put` may be a safepoint, keeps its arguments alive meanwhile, and fails as an
 * allocation does. No other call is one unless it says so. */
#ifndef LULL_REFERENCES_H
#define LULL_REFERENCES_H

#include <lull/mutator.h>

LULL_BEGIN_DECLS

typedef enum lull_strength {
    LULL_SOFT,    /* Cleared when it has long gone unread, or before memory runs out. */
    LULL_WEAK,    /* Cleared when only weaker ones are left, before any finalizer is queued. */
    LULL_PHANTOM, /* Never yields its referent; cleared when that is past being rescued. */
} lull_strength;

/* `queue` and `value` may be NULL. The value is held strongly, for whoever polls the queue. */
lull_ref lull_reference_new(lull_mutator *m, lull_strength strength, lull_ref referent,
                            lull_ref queue, lull_ref value);

/* A weak reference to `key`, which holds `value` only while something else holds the key. */
lull_ref lull_ephemeron_new(lull_mutator *m, lull_ref key, lull_ref queue, lull_ref value);

/* Each takes a reference or an ephemeron. The first gives the referent or the key: NULL once it is
 * cleared, and always for a phantom reference. The second gives the value: NULL for a cleared
 * ephemeron. The third clears it, and it will not be queued. */
lull_ref lull_reference_get(lull_mutator *m, lull_ref reference);
lull_ref lull_reference_value(lull_mutator *m, lull_ref reference);
void lull_reference_clear(lull_mutator *m, lull_ref reference);

/* Compares the referent, NULL once it is cleared, without keeping it alive. */
bool lull_reference_refers_to(lull_mutator *m, lull_ref reference, lull_ref referent);

/* A queue gets the references that the collector clears. Any number of threads may poll it; NULL
 * means that it is empty. */
lull_ref lull_reference_queue_new(lull_mutator *m);
lull_ref lull_reference_queue_poll(lull_mutator *m, lull_ref queue);

/* A table of ephemerons, by the key's identity, for any number of threads. Reading takes no lock.
 * A key is an object or an immediate; putting NULL removes it. */
lull_ref lull_weak_table_new(lull_mutator *m);
lull_ref lull_weak_table_get(lull_mutator *m, lull_ref table, lull_ref key);
bool lull_weak_table_put(lull_mutator *m, lull_ref table, lull_ref key, lull_ref value);

/* The one string with these bytes, which must not be in an object that can move. It may be a
 * safepoint if the string is new, and takes no lock otherwise. */
lull_ref lull_intern(lull_mutator *m, const void *bytes, size_t length);

/* A NUL follows the bytes. */
LULL_INLINE const char *lull_string_bytes(lull_ref string) {
    return (const char *)((lull_array_header *)string + 1);
}
LULL_INLINE size_t lull_string_length(lull_ref string) {
    return ((lull_array_header *)string)->length;
}

/* It may do whatever a mutator may. Storing `object` somewhere rescues it. */
typedef void lull_finalizer(lull_mutator *m, lull_ref object, void *context);

/* Has `finalizer` run once, after `object` has become unreachable. An object can be given only one
 * in its life. It may be a safepoint, and returns the object, or NULL. */
lull_ref lull_finalize(lull_mutator *m, lull_ref object, lull_finalizer *finalizer, void *context);

/* Runs up to `most` of the finalizers that are due, and returns how many. A safepoint. */
size_t lull_run_finalizers(lull_mutator *m, size_t most);

/* Has a thread of lull's run them instead. lull_heap_destroy waits for the one in hand. */
bool lull_start_finalizer_thread(lull_heap *heap, lull_error *error);

LULL_END_DECLS

#endif
