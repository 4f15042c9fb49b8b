/* What to hold lull's figures against. Each allocation is zeroed and gets a header, as lull's is.
 */
#include "micro.h"
#include <gc.h>
#include <jemalloc/jemalloc.h>
#include <stdlib.h>
#include <string.h>

/* As a small eden is. */
#define BUMP_BYTES ((size_t)2 << 20)

typedef void *allocator(void *context, size_t bytes);

/* The small sizes are constants, as they are in a program. */
LULL_INLINE void repeat(lull_benchmark_run *run, size_t bytes, allocator *allocate,
                        void (*release)(void *), void *context) {
    LULL_EACH_ITERATION(run) {
        uint64_t *object = allocate(context, bytes);
        *object = 1;
        lull_keep(object);
        if (release) release(object);
    }
}

LULL_INLINE void by_size(lull_benchmark_run *run, allocator *allocate, void (*release)(void *),
                         void *context) {
    run->bytes_per_iteration = (uint64_t)run->argument;
    switch (run->argument) {
    case 16: repeat(run, 16, allocate, release, context); break;
    case 32: repeat(run, 32, allocate, release, context); break;
    case 64: repeat(run, 64, allocate, release, context); break;
    default: repeat(run, (size_t)run->argument, allocate, release, context);
    }
}

typedef struct bumper {
    char *start, *cursor, *limit;
} bumper;

LULL_INLINE void *bump(void *context, size_t bytes) {
    bumper *self = context;
    if (LULL_UNLIKELY(bytes > (size_t)(self->limit - self->cursor))) self->cursor = self->start;
    self->cursor += bytes;
    return memset(self->cursor - bytes, 0, bytes);
}

/* The cursor is in memory, where a thread's must be. */
static void with_bump(lull_benchmark_run *run) {
    char *start = must_allocate(BUMP_BYTES);
    bumper memory = {start, start, start + BUMP_BYTES};
    lull_keep(&memory);
    by_size(run, bump, NULL, &memory);
    free(start);
}

LULL_INLINE void *from_malloc(void *context, size_t bytes) {
    (void)context;
    void *memory = malloc(bytes);
    lull_keep(memory); /* Or the compiler makes a calloc of it, which is slower. */
    return memset(memory, 0, bytes);
}

LULL_INLINE void *from_jemalloc(void *context, size_t bytes) {
    (void)context;
    return memset(mallocx(bytes, 0), 0, bytes);
}

LULL_INLINE void to_jemalloc(void *memory) { dallocx(memory, 0); }

LULL_INLINE void *from_boehm(void *context, size_t bytes) {
    (void)context;
    return GC_malloc(bytes);
}

static void with_malloc(lull_benchmark_run *run) { by_size(run, from_malloc, free, NULL); }
static void with_jemalloc(lull_benchmark_run *run) {
    by_size(run, from_jemalloc, to_jemalloc, NULL);
}

static void with_boehm(lull_benchmark_run *run) {
    GC_init();
    if (GC_get_heap_size() < 4 * BUMP_BYTES) GC_expand_hp(4 * BUMP_BYTES);
    by_size(run, from_boehm, NULL, NULL);
}

static void bare_store(lull_benchmark_run *run) {
    pair holder;
    LULL_EACH_ITERATION(run) {
        holder.left.raw = run;
        lull_keep(&holder);
    }
}

const lull_benchmark baseline_benchmarks[] = {
    {"store/bare", bare_store},
    {"allocate/bump", with_bump, ALLOCATION_SIZES},
    {"allocate/malloc", with_malloc, ALLOCATION_SIZES},
    {"allocate/jemalloc", with_jemalloc, ALLOCATION_SIZES},
    {"allocate/boehm", with_boehm, ALLOCATION_SIZES},
    {0},
};
