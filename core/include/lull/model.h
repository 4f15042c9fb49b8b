/* The object model: what a reference and an object look like. It is chosen when lull is compiled.
 *
 * A runtime that has objects of its own names its header in LULL_MODEL_HEADER, and links the copy
 * of lull that lull_add_model builds. docs/hosting.md lists what that header defines. Otherwise
 * the model is the default one: <lull/object.h> and <lull/kit/detail/default_model.h>. */
#ifndef LULL_MODEL_H
#define LULL_MODEL_H

#include <lull/base.h>

LULL_BEGIN_DECLS

/* NULL, a reference to an object, or an immediate. A reference goes stale at the thread's next
 * possible safepoint unless it is read again from a root or pinned. */
typedef void *lull_ref;

/* A place that holds a reference. Reach it through <lull/access.h> only. */
typedef struct lull_slot {
    lull_ref raw;
} lull_slot;

typedef struct lull_slots {
    lull_slot *first, *end;
} lull_slots;

/* Pass a LULL_INLINE function by name, and a loop over slots compiles with no call in it. */
typedef void lull_slot_visitor(void *context, lull_slot *slot);

/* The parts of a weak vector: an object that holds its keys weakly, and its value only while every
 * key that is set is alive. An empty slot is NULL. `link` is a word for lull's own use. */
typedef struct lull_weak_vector {
    lull_slot *value;
    lull_slots keys;
    void **link;
} lull_weak_vector;

/* What a host's code can tell a collector of, beyond the stores that overwrite a slot. */
enum {
    LULL_LOADS = 1 << 0,
    LULL_EVERY_STORE = 1 << 1, /* Initialising ones too, and each with its holder. */
};

#ifdef LULL_MODEL_HEADER
#define LULL_HOSTED_MODEL 1
#include LULL_MODEL_HEADER
#else
#define LULL_HOSTED_MODEL 0
#define LULL_MODEL_NAME "default"

/* An immediate has its low bit set, and holds a signed 63-bit number. */
LULL_INLINE lull_ref lull_immediate(intptr_t n) { return (lull_ref)((uintptr_t)n << 1 | 1); }
LULL_INLINE intptr_t lull_immediate_value(lull_ref ref) { return (intptr_t)ref >> 1; }
LULL_INLINE bool lull_is_immediate(lull_ref ref) { return (uintptr_t)ref & 1; }
LULL_INLINE bool lull_is_object(lull_ref ref) { return ref && !lull_is_immediate(ref); }
#endif

LULL_END_DECLS

#endif
