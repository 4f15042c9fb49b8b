/* Roots that belong to no thread. Each is a slot outside the heap, which any mutator reaches
 * through <lull/access.h> with a NULL holder. None of these calls is a safepoint, and each returns
 * NULL when its table is full. */
#ifndef LULL_HANDLES_H
#define LULL_HANDLES_H

#include <lull/mutator.h>

LULL_BEGIN_DECLS

/* `count` null slots in a row, which last as long as the heap. */
lull_slot *lull_globals_new(lull_mutator *m, size_t count);

/* One slot, which lasts until any mutator frees it. */
lull_slot *lull_handle_new(lull_mutator *m, lull_ref value);
void lull_handle_free(lull_mutator *m, lull_slot *handle);

/* Keeps an object alive and at its address until it is unpinned. Pins of one object nest.
 * A pin holds the object's whole block in place, so many long ones make collections full ones. */
typedef struct lull_pinned lull_pinned;
lull_pinned *lull_pin(lull_mutator *m, lull_ref object);
void lull_unpin(lull_mutator *m, lull_pinned *pin);

LULL_END_DECLS

#endif
