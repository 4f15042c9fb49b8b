/* The smallest heap in which a run completes: double it until one does, and then bisect. */
#ifndef LULL_SWEEP_HEAP_SEARCH_H
#define LULL_SWEEP_HEAP_SEARCH_H

#include "child.h"
#include "point.h"

typedef struct heap_search {
    uint64_t repeat, precision, time_limit_ns; /* The precision is in percent. */
} heap_search;

typedef struct heap_bounds {
    uint64_t too_small, enough; /* 0 until one is found. */
    outcome failure;            /* At `too_small`. */
} heap_bounds;

/* The point must have been tried. Each run gets a line on stderr. Dies of a fault in one. */
heap_bounds heap_bounds_of(const heap_search *self, const point *each);

#endif
