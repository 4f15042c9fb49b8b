/* Reads a machine, real or pretended, into a map of its nodes. */
#include "platform/machine/discovery.h"
#include <errno.h>
#include <hwloc.h>
#include <lull/numa.h>
#include <string.h>

enum { OWN_DISTANCE = 10, OTHER_DISTANCE = 20 };

bool lull_topology_names_a_file(const char *description) {
    const char *suffix = strrchr(description, '.');
    return strchr(description, '/') || (suffix && strcasecmp(suffix, ".xml") == 0);
}

static hwloc_obj_t object_of(const lull_node_map *map, unsigned node) {
    return hwloc_get_numanode_obj_by_os_index(map->topology, map->nodes[node].number);
}

/* hwloc gives a node without CPUs those that are near it, so a CPU's own is the narrowest. */
static bool deal_cpus(lull_node_map *map) {
    for (hwloc_obj_t pu = NULL;
         (pu = hwloc_get_next_obj_by_type(map->topology, HWLOC_OBJ_PU, pu));) {
        unsigned owner = 0;
        int narrowest = INT_MAX;
        for (unsigned node = 0; node < map->count; node++) {
            hwloc_const_cpuset_t near = object_of(map, node)->cpuset;
            if (!hwloc_bitmap_isset(near, pu->os_index) || hwloc_bitmap_weight(near) >= narrowest)
                continue;
            narrowest = hwloc_bitmap_weight(near);
            owner = node;
        }
        if (hwloc_bitmap_set(map->nodes[owner].cpus, pu->os_index)) return false;
    }
    return true;
}

static void read_distances(lull_node_map *map) {
    struct hwloc_distances_s *matrix = NULL;
    unsigned found = 1;
    if (hwloc_distances_get_by_type(map->topology, HWLOC_OBJ_NUMANODE, &found, &matrix,
                                    HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0))
        found = 0;
    for (unsigned from = 0; from < map->count; from++) {
        for (unsigned to = 0; to < map->count; to++) {
            hwloc_uint64_t there = 0, back;
            if (found)
                hwloc_distances_obj_pair_values(matrix, object_of(map, from), object_of(map, to),
                                                &there, &back);
            if (!there) there = from == to ? OWN_DISTANCE : OTHER_DISTANCE;
            map->nodes[from].distance[to] = there;
        }
    }
    if (found) hwloc_distances_release(map->topology, matrix);
}

static bool read_nodes(lull_node_map *map) {
    hwloc_const_nodeset_t all = hwloc_topology_get_topology_nodeset(map->topology);
    bool sizes_known = hwloc_get_root_obj(map->topology)->total_memory;
    for (int number = -1; (number = hwloc_bitmap_next(all, number)) >= 0;) {
        struct lull_node *node = &map->nodes[map->count];
        node->number = (unsigned)number;
        node->memory_bytes = object_of(map, map->count++)->attr->numanode.local_memory;
        node->has_usable_memory =
            (node->memory_bytes || !sizes_known) &&
            hwloc_bitmap_isset(hwloc_topology_get_allowed_nodeset(map->topology), node->number);
        if (!(node->cpus = hwloc_bitmap_alloc())) return false;
    }
    read_distances(map);
    return deal_cpus(map);
}

static bool read_usable_cpus(lull_node_map *map) {
    hwloc_bitmap_t usable = map->usable_cpus = hwloc_bitmap_alloc_full();
    return usable &&
           (map->simulated || !hwloc_get_cpubind(map->topology, usable, HWLOC_CPUBIND_THREAD)) &&
           !hwloc_bitmap_and(usable, usable, hwloc_topology_get_allowed_cpuset(map->topology));
}

bool lull_node_map_load(lull_node_map *map, const char *description, lull_error *error) {
    if (description && lull_names_match(description, "none")) description = NULL;
    if (!(map->topology = lull_topology_open(description, error))) return false;
    /* hwloc's environment can describe a machine too, on which binding succeeds and does nothing.
     */
    map->simulated = description || !hwloc_topology_is_thissystem(map->topology);
    int count = hwloc_get_nbobjs_by_type(map->topology, HWLOC_OBJ_NUMANODE);
    if (count > LULL_MAX_NODES)
        return lull_fail(error, LULL_INVALID, "the machine has %d nodes, and lull takes at most %d",
                         count, LULL_MAX_NODES);
    return (read_usable_cpus(map) && read_nodes(map)) ||
           lull_fail(error, LULL_SYSTEM, "cannot read the machine's nodes: %s", strerror(errno));
}

void lull_node_map_free(lull_node_map *map) {
    for (unsigned node = 0; node < map->count; node++) hwloc_bitmap_free(map->nodes[node].cpus);
    hwloc_bitmap_free(map->usable_cpus);
    if (map->topology) lull_topology_close(map->topology);
}
