#include "platform/machine/machine.h"
#include "platform/machine/discovery.h"
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

size_t lull_page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static void read_nodes(lull_machine *machine, hwloc_topology_t topology) {
    hwloc_const_nodeset_t allowed = hwloc_topology_get_allowed_nodeset(topology);
    unsigned index = machine->nodes = (unsigned)hwloc_bitmap_weight(allowed);
    for (int node = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE); node-- > 0;) {
        hwloc_obj_t object = hwloc_get_obj_by_type(topology, HWLOC_OBJ_NUMANODE, (unsigned)node);
        if (!hwloc_bitmap_isset(allowed, object->os_index)) continue;
        index--;
        for (int cpu = -1;
             (cpu = hwloc_bitmap_next(object->cpuset, cpu)) >= 0 && cpu < LULL_MAX_CPUS;)
            machine->node_of_cpu[cpu] = (uint16_t)index;
    }
}

/* The calling thread's binding, because the heap's own threads inherit that one. */
static bool read_cores(lull_machine *machine, hwloc_topology_t topology) {
    hwloc_bitmap_t usable = hwloc_bitmap_alloc();
    bool read = usable && hwloc_get_cpubind(topology, usable, HWLOC_CPUBIND_THREAD) == 0 &&
                hwloc_bitmap_and(usable, usable, hwloc_topology_get_allowed_cpuset(topology)) == 0;
    if (read) machine->cores = (unsigned)hwloc_bitmap_weight(usable);
    hwloc_bitmap_free(usable);
    return read;
}

static bool ask_hwloc(lull_machine *machine, lull_error *error) {
    hwloc_topology_t topology = lull_topology_open(NULL, error);
    if (!topology) return false;
    bool read =
        read_cores(machine, topology) ||
        lull_fail(error, LULL_SYSTEM, "cannot read this thread's CPUs: %s", strerror(errno));
    read_nodes(machine, topology);
    machine->pretended = !hwloc_topology_is_thissystem(topology);
    lull_topology_close(topology);
    return read;
}

/* The kernel keeps a thread's affinity within its cpuset. */
unsigned lull_cpus_of_thread(void) {
    cpu_set_t usable[LULL_MAX_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof usable, usable)) return 0;
    return (unsigned)CPU_COUNT_S(sizeof usable, usable);
}

lull_cgroup_limits lull_own_cgroup_limits(void) {
    return lull_cgroup_limits_read("/proc/self/cgroup", "/sys/fs/cgroup");
}

static bool ask_kernel(lull_machine *machine) {
    machine->nodes = 1;
    return lull_is_one_real_node() && (machine->cores = lull_cpus_of_thread());
}

bool lull_machine_probe(lull_machine *machine, lull_error *error) {
    if (!ask_kernel(machine) && !ask_hwloc(machine, error)) return false;
    lull_cgroup_limits limits = lull_own_cgroup_limits();
    machine->cores = (unsigned)lull_clamp(machine->cores, 1, limits.cores);
    machine->memory_bytes =
        lull_min((size_t)sysconf(_SC_PHYS_PAGES) * lull_page_bytes(), limits.memory_bytes);
    return true;
}
