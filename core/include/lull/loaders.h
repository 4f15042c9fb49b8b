/* Loaders: objects that own types, and hold their statics and constants. Each instance keeps its
 * type's loader alive. When the loader dies, its types are freed, and pointers to them dangle. */
#ifndef LULL_LOADERS_H
#define LULL_LOADERS_H

#include <lull/mutator.h>

LULL_BEGIN_DECLS

/* A loader with `statics` null slots, or NULL. It may be a safepoint. `on_unload` may be NULL; it
 * is called once the loader has died, inside some mutator's call of lull, and must not call lull.
 */
lull_ref lull_loader_new(lull_mutator *m, size_t statics, void (*on_unload)(void *context),
                         void *context);

/* Reach them through <lull/access.h>, with the loader as their holder. */
lull_slot *lull_loader_statics(lull_ref loader);

/* As lull_type_register, or NULL. Not a safepoint. */
const lull_type *lull_loader_define(lull_mutator *m, lull_ref loader, const lull_type_spec *spec);

/* NULL for a type that lives as long as the heap, or whose loader is dead. Not a safepoint. */
lull_ref lull_loader_of(lull_mutator *m, const lull_type *type);

LULL_END_DECLS

#endif
