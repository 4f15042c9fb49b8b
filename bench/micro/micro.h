/* What the built-in microbenchmarks share. */
#ifndef LULL_MICRO_H
#define LULL_MICRO_H

#include "tool/tool.h"
#include <lull/benchmark.h>

extern const lull_benchmark allocation_benchmarks[], access_benchmarks[], thread_benchmarks[],
    tracing_benchmarks[], baseline_benchmarks[];

/* A new heap of the chosen collector, with `more` options after the user's. */
lull_heap *micro_heap(const char *more);

typedef struct pair {
    lull_header header;
    lull_slot left, right;
} pair;

typedef struct vector {
    lull_array_header array;
    lull_slot slots[];
} vector;

LULL_INLINE void *checked(lull_mutator *m, void *result) {
    if (LULL_UNLIKELY(!result)) die(lull_last_error(m));
    return result;
}

const lull_type *register_type(lull_mutator *m, lull_type_spec spec);
const lull_type *register_pair(lull_mutator *m);

/* Each pushes a root. The vector's slots are null. */
lull_root *hold_pair(lull_mutator *m);
lull_root *hold_vector(lull_mutator *m, size_t length);

#define ALLOCATION_SIZES                                                                           \
    { 16, 32, 64, 256, 1024, 16384, 1 << 20 }

#endif
