/* Allocating objects that die at once, with the collections that follow; and whole heaps. */
#include "micro.h"
#include <stdlib.h>

static void allocate(lull_benchmark_run *run) {
    lull_mutator *m = run->m;
    if (!lull_collector_reclaims(lull_collector_of(lull_heap_of(m)))) {
        run->skipped = "the heap would run out";
        return;
    }
    const lull_type *type = register_type(m, (lull_type_spec){"bytes", (size_t)run->argument});
    run->bytes_per_iteration = (uint64_t)run->argument;
    LULL_EACH_ITERATION(run) lull_keep(checked(m, lull_alloc(m, type)));
}

static void create_and_destroy(lull_benchmark_run *run) {
    char *size = text_of("heap=%lldm", (long long)run->argument);
    while (run->next(run, 1)) lull_heap_destroy(micro_heap(size), NULL);
    free(size);
}

const lull_benchmark allocation_benchmarks[] = {
    {"allocate/lull", allocate, ALLOCATION_SIZES},
    {"heap/create-and-destroy-MiB", create_and_destroy, {4, 256, 16384, 1 << 20}},
    {0},
};
