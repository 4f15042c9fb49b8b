/* The ways in which a mutator can write a reference outside the young generation. */
#ifndef LULL_TESTS_ROUTES_H
#define LULL_TESTS_ROUTES_H

#include "shapes.h"

/* BY_RAW_WRITE takes no barrier. Every route before it does. */
typedef enum route { BY_STORE, BY_SWAP, BY_COPY, BY_INIT, BY_HANDLE, BY_RAW_WRITE } route;

/* HOLDER must be a large vector, which BY_INIT replaces with a fresh one. So this may be a
 * safepoint, and there must be none between it and route_put. */
void route_prepare(scene *s, route way);

/* Writes `value` into HOLDER or a new handle, and returns the slot. */
lull_slot *route_put(scene *s, route way, lull_ref value);

/* The routes that can only make a first write use lull_store for this. */
void route_overwrite(scene *s, route way, lull_ref holder, lull_slot *slot, lull_ref value);

#endif
