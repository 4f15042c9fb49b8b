/* Finding a leak: what is alive, what has grown, and what holds it.
 *
 * Each call that takes a mutator collects fully and walks the heap, in one pause. A result is the
 * caller's to `free`; NULL means failure, and lull_last_error says why. Types go by their names. */
#ifndef LULL_LEAKS_H
#define LULL_LEAKS_H

#include <lull/mutator.h>

LULL_BEGIN_DECLS

#define LULL_NAME_BYTES 96 /* A longer name is cut short. */

typedef struct lull_type_total {
    char type[LULL_NAME_BYTES];
    int64_t objects, bytes;
} lull_type_total;

/* The most bytes come first. */
typedef struct lull_histogram {
    size_t count;
    lull_type_total *totals;
} lull_histogram;

/* What is alive, by type. A safepoint. */
lull_histogram *lull_histogram_take(lull_mutator *m);

/* The differences that are not 0. NULL if there is no memory. */
lull_histogram *lull_histogram_growth(const lull_histogram *before, const lull_histogram *after);

/* `repeats` objects of one type in a row, each of which holds the next at the same offset. */
typedef struct lull_path_step {
    char type[LULL_NAME_BYTES];
    size_t offset; /* LULL_NO_OFFSET for the last object, and from an instance to its loader. */
    size_t repeats;
} lull_path_step;

#define LULL_NO_OFFSET SIZE_MAX

typedef struct lull_path {
    /* "stack", "global", "handle", "pin", "finalizer", "finalizer queue", "loader" or "interned
     * strings". */
    const char *root_kind;
    size_t root_index; /* Among the thread's roots, the program's globals or the handles. */
    uint32_t thread;   /* The kernel's id, for a stack. */
    bool is_soft;      /* No path is without a soft reference, an ephemeron or a finalizer. */
    size_t count;
    lull_path_step *steps;
} lull_path;

/* The shortest path from a root. It fails if there is none. */
lull_path *lull_path_to(lull_mutator *m, lull_ref object);

/* The same for a typical instance: the middle one by its distance from the roots. */
lull_path *lull_path_to_type(lull_mutator *m, const char *type);

/* Called on the thread whose allocation is about to fail, which may use the heap meanwhile. An
 * allocation of its own fails without calling it again. Set it before threads attach. */
typedef void lull_out_of_memory_handler(lull_mutator *m, const lull_error *error, void *context);
void lull_on_out_of_memory(lull_heap *heap, lull_out_of_memory_handler *handler, void *context);

LULL_END_DECLS

#endif
