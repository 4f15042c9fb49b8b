/* Binds threads to CPUs, or pretends to. */
#include "threads/nodes.h"
#include <errno.h>
#include <hwloc.h>
#include <string.h>

typedef struct lull_seating {
    cpu_seat *seat;
    hwloc_bitmap_t before; /* NULL unless the thread's binding was changed. */
} lull_seating;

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
                 lull_numa_bind_self(numa, cpus);
    hwloc_bitmap_free(cpus);
    if (bound)
        seating->before = before;
    else
        hwloc_bitmap_free(before);
    return bound;
}

bool lull_numa_seat_mutator(lull_thread *thread, lull_error *error) {
    lull_numa *numa = thread->heap->parts.numa;
    lull_seating *seating = thread->seating = lull_metadata_new(thread->heap, sizeof *seating);
    if (!seating) return lull_fail(error, LULL_SYSTEM, "cannot get the memory for a mutator");
    seating->seat = take_emptiest_seat(numa);
    LULL_ADD(numa->residents[thread->node], 1);
    lull_numa_pretend(numa, seating->seat->node);
    if (numa->binds_threads && !numa->map.simulated && !bind_mutator(numa, seating))
        return lull_fail(error, LULL_SYSTEM, "the kernel refuses to bind a mutator: %s",
                         strerror(errno));
    lull_numa_resettle(numa, thread);
    return true;
}

void lull_numa_unseat_mutator(lull_thread *thread) {
    lull_numa *numa = thread->heap->parts.numa;
    lull_seating *seating = thread->seating;
    lull_lock_take(&numa->seats_lock);
    seating->seat->sitters--;
    lull_lock_drop(&numa->seats_lock);
    LULL_SUB(numa->residents[thread->node], 1);
    if (seating->before) lull_numa_bind_self(numa, seating->before);
    hwloc_bitmap_free(seating->before);
    lull_metadata_free(seating);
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
