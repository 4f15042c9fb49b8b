/* Colours in slots, for the inline barriers and for a collector that has them. Embedders never see
 * one: a load takes it off, and a store puts it on.
 *
 * A colour is bits 1 and 2 of a reference in a slot. One says that the referent was young when the
 * slot was written, and the other is a parity. Each generation has one good colour at a time, and a
 * load of any other takes the slow path. NULL and immediates have none. */
#ifndef LULL_COLOURS_H
#define LULL_COLOURS_H

#include <lull/model.h>

LULL_BEGIN_DECLS

enum { LULL_COLOUR_PARITY = 2, LULL_COLOUR_YOUNG = 4 };

/* Zeroed is for slots without colours. */
typedef struct lull_colours {
    uint8_t good[2]; /* For an old referent, and for a young one. */
    uint8_t stale;   /* Bit n: a word whose low bits are n. */
} lull_colours;

/* It is odd for an immediate. */
LULL_INLINE unsigned lull_colour_of(lull_ref word) { return (uintptr_t)word & 7; }

LULL_INLINE bool lull_has_young_colour(lull_ref word) {
    return (lull_colour_of(word) & ~(unsigned)LULL_COLOUR_PARITY) == LULL_COLOUR_YOUNG;
}

LULL_INLINE bool lull_is_stale(const lull_colours *colours, lull_ref word) {
    return word && LULL_UNLIKELY(colours->stale >> lull_colour_of(word) & 1);
}

LULL_INLINE lull_ref lull_uncoloured(lull_ref word) {
    return (lull_ref)((uintptr_t)word & ((uintptr_t)word & 1 ? UINTPTR_MAX : ~(uintptr_t)7));
}

LULL_END_DECLS

#endif
