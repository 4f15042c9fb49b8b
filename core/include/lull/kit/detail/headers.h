/* What the tracing loops read in an object's header, or guess of it. */
#ifndef LULL_KIT_HEADERS_H
#define LULL_KIT_HEADERS_H

#include <lull/kit/layout.h>

LULL_INLINE unsigned lull_header_age(uint64_t header) {
    return (unsigned)(header >> LULL_HEADER_AGE_SHIFT) & LULL_HEADER_AGE_MASK;
}

LULL_INLINE uint64_t lull_header_aged(uint64_t header) {
    return header + (UINT64_C(1) << LULL_HEADER_AGE_SHIFT);
}

/* Where a reference's header most likely is, to fetch it ahead. */
LULL_INLINE const void *lull_likely_header(lull_ref reference) {
    return (const char *)reference - LULL_REFERENCE_OFFSET;
}

#endif
