/* One thread reads memory that is bound to each node, from each node. */
#include "numa.h"
#include "tool/sweep/support.h"
#include <errno.h>
#include <hwloc.h>
#include <sys/mman.h>

enum { ROUNDS = 3, MOST_HOPS = 1 << 18 };

typedef struct line {
    struct line *next;
    uint64_t filling[7];
} line;

static _Noreturn void refused(const char *what, unsigned node) {
    quit(EXIT_SYSTEM, "probe: the kernel refuses to %s node %u: %s", what, node, g_strerror(errno));
}

/* Sattolo's shuffle makes one cycle through all lines, which no prefetcher can follow. */
static void link_at_random(line *lines, size_t count) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < count; i++) lines[i].next = &lines[i];
    for (size_t i = count - 1; i > 0; i--) {
        line *other = &lines[g_rand_int_range(random, 0, (gint32)i)], *next = other->next;
        other->next = lines[i].next;
        lines[i].next = next;
    }
}

static line *lines_on(hwloc_topology_t topology, unsigned number, size_t bytes) {
    hwloc_const_nodeset_t wanted = hwloc_get_numanode_obj_by_os_index(topology, number)->nodeset;
    line *lines = hwloc_alloc_membind(topology, bytes, wanted, HWLOC_MEMBIND_BIND,
                                      HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT);
    if (!lines) refused("bind memory to", number);
    madvise(lines, bytes, MADV_HUGEPAGE);
    link_at_random(lines, bytes / sizeof *lines);
    hwloc_bitmap_t found = must_have(hwloc_bitmap_alloc());
    if (hwloc_get_area_memlocation(topology, lines, bytes, found, HWLOC_MEMBIND_BYNODESET))
        refused("locate pages on", number);
    if (!hwloc_bitmap_isequal(found, wanted))
        quit(EXIT_SYSTEM, "probe: memory that was bound to node %u is elsewhere", number);
    hwloc_bitmap_free(found);
    return lines;
}

static json_t *measure_pair(const line *lines, size_t count, unsigned from, unsigned to) {
    size_t hops = MIN(count, MOST_HOPS);
    uint64_t chase_ns = UINT64_MAX, read_ns = UINT64_MAX;
    const volatile line *at = lines, *all = lines;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = lull_now_ns();
        for (size_t hop = 0; hop < hops; hop++) at = at->next;
        uint64_t middle = lull_now_ns();
        for (size_t i = 0; i < count; i++) (void)all[i].next;
        uint64_t end = lull_now_ns();
        chase_ns = MIN(chase_ns, middle - start);
        read_ns = MIN(read_ns, MAX(end - middle, 1));
    }
    return json_pack("{si si sf sf}", "from", (int)from, "to", (int)to, "latency_ns",
                     (double)chase_ns / (double)hops, "read_bytes_per_s",
                     (double)(count * sizeof *lines) * 1e9 / (double)read_ns);
}

json_t *probe_nodes(const lull_node_map *map, size_t bytes) {
    json_t *pairs = json_array();
    hwloc_bitmap_t cpus = must_have(hwloc_bitmap_alloc());
    for (const struct lull_node *to = map->nodes; to < map->nodes + map->count; to++)
        if (to->has_usable_memory && to->memory_bytes) bytes = MIN(bytes, to->memory_bytes / 4);
    for (const struct lull_node *to = map->nodes; to < map->nodes + map->count; to++) {
        if (!to->has_usable_memory) continue;
        line *lines = lines_on(map->topology, to->number, bytes);
        for (const struct lull_node *from = map->nodes; from < map->nodes + map->count; from++) {
            hwloc_bitmap_and(cpus, from->cpus, map->usable_cpus);
            if (hwloc_bitmap_iszero(cpus)) continue;
            hwloc_bitmap_singlify(cpus);
            if (hwloc_set_cpubind(map->topology, cpus, HWLOC_CPUBIND_THREAD))
                refused("bind a thread to", from->number);
            json_array_append_new(
                pairs, measure_pair(lines, bytes / sizeof *lines, from->number, to->number));
        }
        hwloc_free(map->topology, lines, bytes);
    }
    hwloc_bitmap_free(cpus);
    return json_pack("{sI so}", "bytes", (json_int_t)bytes, "pairs", pairs);
}
