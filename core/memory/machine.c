#include "memory/machine.h"
#include <hwloc.h>
#include <unistd.h>

static void read_nodes(lull_machine *machine, hwloc_topology_t topology) {
    machine->nodes = (unsigned)hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
    for (unsigned node = machine->nodes; node-- > 0;) {
        hwloc_const_cpuset_t cpus =
            hwloc_get_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node)->cpuset;
        for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0 && cpu < LULL_MAX_CPUS;)
            machine->node_of_cpu[cpu] = (uint16_t)node;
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

bool lull_machine_probe(lull_machine *machine) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology)) return false;
    /* Cores and nodes cannot be filtered out, and nothing else is needed. */
    hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    /* The kernel knows them; asking the processor is slow in a virtual machine. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    bool read = hwloc_topology_load(topology) == 0 && read_cores(machine, topology);
    if (read) read_nodes(machine, topology);
    machine->pretended = read && !hwloc_topology_is_thissystem(topology);
    hwloc_topology_destroy(topology);

    lull_cgroup_limits limits = lull_cgroup_limits_read("/proc/self/cgroup", "/sys/fs/cgroup");
    machine->cores = (unsigned)lull_clamp(machine->cores, 1, limits.cores);
    machine->memory_bytes = lull_min(
        (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE), limits.memory_bytes);
    return read;
}
