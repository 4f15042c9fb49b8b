/* Binds threads, or pretends to, and tells which node one is on. */
#include "numa/numa.h"
#include <errno.h>
#include <hwloc.h>
#include <sched.h>
#include <string.h>

__thread numa_errand lull_errand;

typedef struct lull_seating {
    cpu_seat *seat;
    hwloc_bitmap_t before; /* NULL unless the thread's binding was changed. */
} lull_seating;

unsigned lull_current_node(const lull_heap *heap) {
    const lull_numa *numa = heap->blocks.numa;
    if (!numa) return 0;
    if (lull_errand.has_node) return lull_errand.node;
    if (numa->map.simulated) {
        uintptr_t node = (uintptr_t)pthread_getspecific(numa->pretended_node);
        return node ? (unsigned)node - 1 : numa->seats[0].node;
    }
    unsigned cpu = (unsigned)sched_getcpu();
    return cpu < LULL_MAX_CPUS ? numa->node_of_cpu[cpu] : 0;
}

void lull_numa_pretend(const lull_numa *numa, unsigned node) {
    if (!numa->map.simulated) return;
    if (node == ANY_NODE) node = lull_lowest_bit(numa->collector_nodes);
    pthread_setspecific(numa->pretended_node, (void *)((uintptr_t)node + 1));
}

static bool bind_self(const lull_numa *numa, hwloc_const_bitmap_t cpus) {
    return hwloc_set_cpubind(numa->map.topology, cpus, HWLOC_CPUBIND_THREAD) == 0;
}

bool lull_numa_may_bind_threads(const lull_numa *numa) {
    return bind_self(numa, numa->map.usable_cpus);
}

static cpu_seat *take_emptiest_seat(lull_numa *numa) {
    lull_lock_take(&numa->seats_lock);
    cpu_seat *best = numa->seats;
    for (cpu_seat *seat = best; seat < numa->seats + numa->seat_count; seat++)
        if (seat->sitters < best->sitters) best = seat;
    best->sitters++;
    lull_lock_drop(&numa->seats_lock);
    return best;
}

static bool bind_mutator(const lull_numa *numa, lull_seating *seating) {
    hwloc_bitmap_t cpus = hwloc_bitmap_dup(numa->mutator_cpus), before = hwloc_bitmap_alloc();
    bool bound = cpus && before &&
                 !hwloc_get_cpubind(numa->map.topology, before, HWLOC_CPUBIND_THREAD) &&
                 (!numa->pins_mutators || !hwloc_bitmap_only(cpus, seating->seat->cpu)) &&
                 bind_self(numa, cpus);
    hwloc_bitmap_free(cpus);
    if (bound)
        seating->before = before;
    else
        hwloc_bitmap_free(before);
    return bound;
}

bool lull_numa_seat_mutator(lull_thread *thread, lull_error *error) {
    lull_numa *numa = runtime_of(thread->heap)->numa;
    lull_seating *seating = thread->seating = lull_metadata_new(thread->heap, sizeof *seating);
    if (!seating) return lull_fail(error, LULL_SYSTEM, "cannot get the memory for a mutator");
    seating->seat = take_emptiest_seat(numa);
    lull_numa_pretend(numa, seating->seat->node);
    if (numa->binds_threads && !numa->map.simulated && !bind_mutator(numa, seating))
        return lull_fail(error, LULL_SYSTEM, "the kernel refuses to bind a mutator: %s",
                         strerror(errno));
    thread->node = (uint8_t)lull_current_node(thread->heap);
    return true;
}

void lull_numa_unseat_mutator(lull_thread *thread) {
    lull_numa *numa = runtime_of(thread->heap)->numa;
    lull_seating *seating = thread->seating;
    lull_lock_take(&numa->seats_lock);
    seating->seat->sitters--;
    lull_lock_drop(&numa->seats_lock);
    if (seating->before) bind_self(numa, seating->before);
    hwloc_bitmap_free(seating->before);
    lull_metadata_free(seating);
}

unsigned lull_numa_helper_node(const lull_numa *numa, unsigned helper) {
    uint64_t nodes = numa->collector_nodes;
    for (helper %= (unsigned)__builtin_popcountll(nodes); helper; helper--) nodes &= nodes - 1;
    return lull_lowest_bit(nodes);
}

bool lull_numa_bind_own_thread(const lull_numa *numa, pthread_t handle, unsigned node) {
    if (numa->map.simulated || !(numa->binds_threads || numa->routes)) return true;
    hwloc_bitmap_t cpus = hwloc_bitmap_dup(numa->collector_cpus);
    bool bound = cpus &&
                 (node == ANY_NODE || !hwloc_bitmap_and(cpus, cpus, numa->map.nodes[node].cpus)) &&
                 !hwloc_set_thread_cpubind(numa->map.topology, handle, cpus, 0);
    hwloc_bitmap_free(cpus);
    return bound;
}
