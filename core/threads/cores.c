/* Whether there is a core to spare. Affinity and quota are read again now and then. Neighbours show
 * only in that the heap's own threads lose cores that no mutator wants. */
#include "threads/nodes.h"
#include "threads/safepoints.h"
#include <hwloc.h>
#include <sys/resource.h>

#define LIMITS_LAST_NS (1000 * LULL_MILLISECOND)
#define NEIGHBOURS_STAY_NS (500 * LULL_MILLISECOND)
#define LEAST_DISPLACEMENT_NS LULL_MILLISECOND

/* One is bad luck. So many, each soon after the last, are a neighbour. */
enum { TELLING_DISPLACEMENTS = 3 };
#define SOON_NS (50 * LULL_MILLISECOND)

typedef struct lull_cores {
    bool are_fixed, are_apart;
    unsigned first_usable, usable, displacements;
    uint64_t read_ns, displaced_ns, neighbours_until_ns;
} cores;

bool lull_cores_init(lull_heap *heap) {
    cores *self = heap->parts.cores = lull_metadata_new(heap, sizeof *self);
    if (!self) return false;
    const lull_numa *numa = heap->parts.numa;
    bool is_given = heap->settings.cores != LULL_AUTO;
    /* A replay must not depend on the machine. */
    self->are_fixed = is_given || lull_thread_scheduler;
    self->are_apart = (lull_thread_scheduler && !is_given) ||
                      (numa && !numa->map.simulated &&
                       !hwloc_bitmap_intersects(numa->mutator_cpus, numa->collector_cpus));
    self->usable = numa && !numa->map.simulated ? heap->parts.machine->cores : heap->cores;
    self->first_usable = self->usable;
    self->read_ns = lull_now_ns();
    return true;
}

/* A thread that lull has bound cannot tell the process's CPUs from its own. */
void lull_cores_review(const lull_heap *heap) {
    cores *self = heap->parts.cores;
    uint64_t read_ns = LULL_GET(self->read_ns), now = lull_now_ns();
    if (self->are_fixed || lull_minus(now, read_ns) < LIMITS_LAST_NS ||
        !LULL_CAS(self->read_ns, read_ns, now))
        return;
    size_t cpus = heap->parts.numa ? self->first_usable : lull_cpus_of_thread();
    if (cpus) LULL_SET(self->usable, (unsigned)lull_min(cpus, lull_own_cgroup_limits().cores));
}

unsigned lull_usable_cores(const lull_heap *heap) { return LULL_GET(heap->parts.cores->usable); }

bool lull_mutators_fill_cores(const lull_heap *heap) {
    return !heap->parts.cores->are_apart &&
           LULL_GET(heap->world.active_mutators) >= lull_usable_cores(heap);
}

unsigned lull_spare_cores(lull_heap *heap) {
    unsigned spare = lull_usable_cores(heap);
    if (heap->parts.cores->are_apart) return spare;
    if (!lull_mutators_fill_cores(heap))
        return (unsigned)lull_minus(spare, LULL_GET(heap->world.active_mutators));
    lull_lock_take(&safepoints_of(heap)->list_lock);
    for (const lull_thread *each = heap->world.first; each && spare; each = each->next)
        spare -= lull_is_mutator(each) && (LULL_GET(each->waits_briefly) ||
                                           !(LULL_GET(each->mutator.poll) & POLL_AT_SAFEPOINT));
    lull_lock_drop(&safepoints_of(heap)->list_lock);
    return spare;
}

bool lull_has_neighbours(const lull_heap *heap) {
    return lull_now_ns() < LULL_GET(heap->parts.cores->neighbours_until_ns);
}

lull_shift lull_shift_begin(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return (lull_shift){lull_now_ns(), lull_thread_cpu_ns(), usage.ru_nivcsw, usage.ru_nvcsw};
}

/* A hypervisor takes time too, but with no switch of threads. */
void lull_shift_end(const lull_heap *heap, const lull_shift *shift) {
    cores *self = heap->parts.cores;
    if (self->are_fixed || lull_now_ns() - shift->wall_ns < LEAST_DISPLACEMENT_NS) return;
    lull_shift now = lull_shift_begin();
    if (now.preemptions == shift->preemptions || now.sleeps != shift->sleeps ||
        now.wall_ns - shift->wall_ns < now.cpu_ns - shift->cpu_ns + LEAST_DISPLACEMENT_NS)
        return;
    bool is_soon = lull_minus(now.wall_ns, LULL_GET(self->displaced_ns)) < SOON_NS;
    LULL_SET(self->displaced_ns, now.wall_ns);
    LULL_SET(self->displacements, is_soon ? LULL_GET(self->displacements) + 1 : 1);
    if (LULL_GET(self->displacements) >= TELLING_DISPLACEMENTS)
        LULL_SET(self->neighbours_until_ns, now.wall_ns + NEIGHBOURS_STAY_NS);
}
