/* Reading and writing the weak vectors of a hosted object model. `vector` is the address of the
 * header, and `slot` is its value or one of its keys. None of these calls is a safepoint, and two
 * threads do not use one vector at once. */
#ifndef LULL_WEAK_VECTORS_H
#define LULL_WEAK_VECTORS_H

#include <lull/mutator.h>

LULL_BEGIN_DECLS

/* NULL if the slot is empty, or if its key has died; for the value, if any key has. */
lull_ref lull_weak_get(lull_mutator *m, lull_ref vector, lull_slot *slot);

/* The same in two steps. The first keeps nothing alive, and what it returns can be read until the
 * next possible safepoint. Before that, or anything that it refers to, is stored, the second must
 * agree: it returns false if the object has died since. */
lull_ref lull_weak_peek(lull_mutator *m, lull_ref vector, lull_slot *slot);
bool lull_weak_keep(lull_mutator *m, lull_ref peeked);

/* NULL empties the slot. */
void lull_weak_set(lull_mutator *m, lull_ref vector, lull_slot *slot, lull_ref value);

/* Sets a key to what another key holds, without keeping that object alive. */
void lull_weak_copy(lull_mutator *m, lull_ref to_vector, lull_slot *to, lull_ref from_vector,
                    lull_slot *from);

LULL_END_DECLS

#endif
