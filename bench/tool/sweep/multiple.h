/* A heap that is given as a multiple of something that must first be measured. */
#ifndef LULL_SWEEP_MULTIPLE_H
#define LULL_SWEEP_MULTIPLE_H

#include "support.h"

/* Heaps that are worked out are multiples of the smallest that there can be. */
#define HEAP_GRAIN (UINT64_C(64) << 10)

typedef enum heap_basis { OF_LIVE_DATA, OF_MINIMUM_HEAP, HEAP_BASES } heap_basis;

/* What records and the index call the size of each. */
extern const char *const basis_keys[HEAP_BASES];

typedef struct heap_multiple {
    double factor; /* 0 if the heap was not given so. */
    heap_basis basis;
} heap_multiple;

/* Reads "3.5x" or "3.5xmin", and dies on what only looks like one. A size has the factor 0. */
heap_multiple multiple_in(const char *text);

/* The canonical form. The caller frees it. */
char *multiple_text(heap_multiple self);

uint64_t multiple_bytes(heap_multiple self, uint64_t basis_bytes);

#endif
