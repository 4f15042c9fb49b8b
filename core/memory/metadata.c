/* Metadata and side tables. Each heap has arenas of its own, and resetting them frees the lot. */
#include "heap/runtime.h"
#include <errno.h>
#include <jemalloc/jemalloc.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>

typedef struct clean_up {
    struct clean_up *next;
    void (*run)(void *);
    void *argument;
} clean_up;

typedef struct mapping {
    void *start;
    size_t bytes;
} mapping;

/* An arena can be reset only if no thread has cached any of its memory. */
#define UNCACHED MALLOCX_TCACHE_NONE

/* A bit for each arena that a heap has finished with. Destroying one would lose its address space
 * for good: with opt.retain, jemalloc never unmaps it. */
static uint64_t spare_arenas[4096 / 64];

/* Pairs with the release in lull_clean_up. */
static bool take_spare_arena(unsigned *arena) {
    for (unsigned word = 0; word < LULL_COUNT_OF(spare_arenas); word++) {
        for (uint64_t bits = LULL_GET(spare_arenas[word]); bits;) {
            *arena = word * 64 + lull_lowest_bit(bits);
            if (LULL_CAS(spare_arenas[word], bits, bits & (bits - 1))) return true;
        }
    }
    return false;
}

static void control(unsigned arena, const char *action) {
    char command[32];
    snprintf(command, sizeof command, "arena.%u.%s", arena, action);
    mallctl(command, NULL, NULL, NULL, 0);
}

bool lull_arenas_create(runtime *rt) {
    rt->arenas = mallocx(rt->machine.nodes * sizeof *rt->arenas, UNCACHED);
    errno = rt->arenas ? 0 : ENOMEM;
    while (rt->arenas && !errno && rt->arena_count < rt->machine.nodes) {
        size_t size = sizeof *rt->arenas;
        unsigned *arena = &rt->arenas[rt->arena_count];
        errno = take_spare_arena(arena) ? 0 : mallctl("arenas.create", arena, &size, NULL, 0);
        if (!errno) rt->arena_count++;
    }
    return !errno;
}

void *lull_metadata_new(lull_heap *heap, size_t bytes) {
    const runtime *rt = runtime_of(heap);
    unsigned cpu = (unsigned)sched_getcpu();
    unsigned arena = rt->arenas[cpu < LULL_MAX_CPUS ? rt->machine.node_of_cpu[cpu] : 0];
    void *memory = mallocx(lull_max(bytes, 1),
                           MALLOCX_ARENA(arena) | MALLOCX_LG_ALIGN(6) | MALLOCX_ZERO | UNCACHED);
    if (!memory) errno = ENOMEM;
    return memory;
}

void lull_metadata_free(void *memory) { dallocx(memory, UNCACHED); }

void *lull_map(size_t bytes) {
    void *hint = lull_thread_scheduler ? lull_thread_scheduler->place(bytes) : NULL;
    void *start = mmap(hint, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return NULL;
    /* Most mappings are sparse, and a huge page for each would dwarf a small heap. */
    madvise(start, bytes, MADV_NOHUGEPAGE);
    return start;
}

static void unmap(void *argument) {
    const mapping *table = argument;
    if (table->start) munmap(table->start, table->bytes);
}

void *lull_table_new(lull_heap *heap, size_t bytes) {
    mapping *table = lull_metadata_new(heap, sizeof *table);
    if (!table || !lull_at_destroy(heap, unmap, table)) return NULL;
    *table = (mapping){lull_map(bytes), bytes};
    return table->start;
}

void lull_table_wipe(void *table, size_t bytes) {
    /* The kernel would round the length up, and refuses if the host has locked its memory. */
    size_t wiped = bytes - bytes % lull_page_bytes();
    if (madvise(table, wiped, MADV_DONTNEED)) wiped = 0;
    __builtin_memset((char *)table + wiped, 0, bytes - wiped);
}

bool lull_at_destroy(lull_heap *heap, void (*run)(void *), void *argument) {
    runtime *rt = runtime_of(heap);
    clean_up *entry = lull_metadata_new(heap, sizeof *entry);
    if (!entry) return false;
    *entry = (clean_up){rt->clean_ups, run, argument};
    rt->clean_ups = entry;
    return true;
}

void lull_clean_up(runtime *rt) {
    for (const clean_up *entry = rt->clean_ups; entry; entry = entry->next)
        entry->run(entry->argument);
    while (rt->arena_count) {
        unsigned arena = rt->arenas[--rt->arena_count];
        control(arena, "reset");
        control(arena, "purge");
        __atomic_fetch_or(&spare_arenas[arena / 64], UINT64_C(1) << arena % 64, __ATOMIC_RELEASE);
    }
    if (rt->arenas) dallocx(rt->arenas, UNCACHED);
}
