/* A type test that is cheap enough for every operation of a dynamically typed language. */
#ifndef LULL_TYPE_TEST_H
#define LULL_TYPE_TEST_H

#include <lull/object.h>

/* Whether `ref` is an object of that type: NULL and immediates are not. Not a safepoint. */
LULL_INLINE bool lull_has_type(lull_ref ref, const lull_type *type) {
    if (!lull_is_object(ref)) return false;
    /* Relaxed: the type, in bits 8 to 31, never changes. Another thread may be setting the hash. */
    uint64_t header = __atomic_load_n(&((lull_header *)ref)->bits, __ATOMIC_RELAXED);
    return (uint32_t)(header ^ type->header) <= UINT8_MAX;
}

#endif
