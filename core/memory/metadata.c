/* Metadata and side tables. Each heap has arenas of its own, and resetting them frees the lot. */
#include "memory/memory.h"
#include "platform/machine/machine.h"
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

typedef struct lull_arenas {
    clean_up *clean_ups;
    unsigned count;
    unsigned by_node[];
} lull_arenas;

/* An arena can be reset only if no thread has cached any of its memory. */
#define UNCACHED MALLOCX_TCACHE_NONE

/* A bit for each arena that a heap has finished with. Destroying one would lose its address space
 * for good: with opt.retain, jemalloc never unmaps it. */
static uint64_t spare_arenas[4096 / 64];

/* Pairs with the release in lull_arenas_destroy. */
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

bool lull_arenas_create(lull_heap *heap) {
    unsigned nodes = heap->parts.machine->nodes;
    lull_arenas *arenas = heap->parts.arenas =
        mallocx(sizeof *arenas + nodes * sizeof *arenas->by_node, MALLOCX_ZERO | UNCACHED);
    errno = arenas ? 0 : ENOMEM;
    while (arenas && !errno && arenas->count < nodes) {
        unsigned *arena = &arenas->by_node[arenas->count];
        size_t size = sizeof *arena;
        errno = take_spare_arena(arena) ? 0 : mallctl("arenas.create", arena, &size, NULL, 0);
        if (!errno) arenas->count++;
    }
    return !errno;
}

void *lull_metadata_new(lull_heap *heap, size_t bytes) {
    unsigned cpu = (unsigned)sched_getcpu();
    unsigned node = cpu < LULL_MAX_CPUS ? heap->parts.machine->node_of_cpu[cpu] : 0;
    unsigned arena = heap->parts.arenas->by_node[node];
    void *memory = mallocx(lull_max(bytes, 1),
                           MALLOCX_ARENA(arena) | MALLOCX_LG_ALIGN(6) | MALLOCX_ZERO | UNCACHED);
    if (!memory) errno = ENOMEM;
    return memory;
}

void lull_metadata_free(void *memory) { dallocx(memory, UNCACHED); }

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

bool lull_at_destroy(lull_heap *heap, void (*run)(void *), void *argument) {
    lull_arenas *arenas = heap->parts.arenas;
    clean_up *entry = lull_metadata_new(heap, sizeof *entry);
    if (!entry) return false;
    *entry = (clean_up){arenas->clean_ups, run, argument};
    arenas->clean_ups = entry;
    return true;
}

void lull_arenas_destroy(lull_heap *heap) {
    lull_arenas *arenas = heap->parts.arenas;
    if (!arenas) return;
    for (const clean_up *entry = arenas->clean_ups; entry; entry = entry->next)
        entry->run(entry->argument);
    while (arenas->count) {
        unsigned arena = arenas->by_node[--arenas->count];
        control(arena, "reset");
        control(arena, "purge");
        __atomic_fetch_or(&spare_arenas[arena / 64], UINT64_C(1) << arena % 64, __ATOMIC_RELEASE);
    }
    dallocx(arenas, UNCACHED);
}
