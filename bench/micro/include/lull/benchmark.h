/* Microbenchmarks in C, which lull-bench runs under Google Benchmark. A module, or a collector's
 * plug-in, lists its own:
 *
 *     static void poll(lull_benchmark_run *run) {
 *         LULL_EACH_ITERATION (run) lull_poll(run->m);
 *     }
 *
 *     LULL_BENCHMARKS = {{"poll", poll}, {0}}; */
#ifndef LULL_BENCHMARK_H
#define LULL_BENCHMARK_H

#include <lull/lull.h>

LULL_BEGIN_DECLS

typedef struct lull_benchmark_run {
    lull_mutator *m; /* Attached to a fresh heap of the chosen collector. */
    int64_t argument;

    /* The benchmark may set these. */
    uint64_t bytes_per_iteration;
    const char *skipped; /* Why it does not apply, in place of any iteration. */
    uint64_t ns;         /* With `times_itself`: of the iteration that has just been done. */

    /* Whether to do so many more iterations. The clock runs from the first call to the last. */
    bool (*next)(struct lull_benchmark_run *run, unsigned iterations);
    void *state;
} lull_benchmark_run;

#define LULL_MAX_ARGUMENTS 8

typedef struct lull_benchmark {
    const char *name;
    void (*run)(lull_benchmark_run *run);
    int64_t arguments[LULL_MAX_ARGUMENTS]; /* It runs once for each, up to the first 0. */
    bool times_itself;                     /* Then it asks `next` for one iteration at a time. */
} lull_benchmark;

/* A table that ends with a row that has no name. */
#define LULL_BENCHMARKS LULL_EXPORT const lull_benchmark lull_benchmarks_module[]

#define LULL_BATCH 1024

/* In batches, so that the loop makes no call. */
#define LULL_EACH_ITERATION(run)                                                                   \
    while ((run)->next((run), LULL_BATCH))                                                         \
        for (unsigned lull_iteration = 0; lull_iteration < LULL_BATCH; lull_iteration++)

/* Keeps the compiler from dropping the work that made `value`, or any store before it. */
LULL_INLINE void lull_keep(const void *value) { __asm__ volatile("" : : "r"(value) : "memory"); }

LULL_END_DECLS

#endif
