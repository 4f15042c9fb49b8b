/* lull topology */
#include "numa.h"
#include "tool/sweep/support.h"
#include <argp.h>
#include <hwloc.h>
#include <stdlib.h>

enum { JSON = 256, TOPOLOGY, PROBE };

typedef struct question {
    bool json;
    const char *topology;
    uint64_t probe_bytes;
} question;

static error_t take(int key, char *text, struct argp_state *state) {
    static const lull_option size = {"probe", LULL_OPTION_SIZE, 0, "", 1 << 20, UINT64_C(16) << 30};
    question *asked = state->input;
    lull_error error;
    switch (key) {
    case JSON: asked->json = true; return 0;
    case TOPOLOGY: asked->topology = text; return 0;
    case PROBE:
        asked->probe_bytes = (uint64_t)DEFAULT_PROBE_MIB << 20;
        if (text && !lull_option_parse(&size, text, &asked->probe_bytes, &error)) die(&error);
        return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static json_t *of_cpus(hwloc_const_bitmap_t cpus) {
    g_autofree char *list = NULL;
    hwloc_bitmap_list_asprintf(&list, cpus);
    return json_string(must_have(list));
}

static json_t *of_node(const lull_node_map *map, const struct lull_node *node) {
    json_t *distances = json_array();
    for (unsigned to = 0; to < map->count; to++)
        json_array_append_new(distances, json_integer((json_int_t)node->distance[to]));
    return json_pack(
        "{si so si sI sb so}", "node", (int)node->number, "cpus", of_cpus(node->cpus), "cores",
        (int)hwloc_get_nbobjs_inside_cpuset_by_type(map->topology, node->cpus, HWLOC_OBJ_CORE),
        "memory_bytes", (json_int_t)node->memory_bytes, "memory_allowed", node->has_usable_memory,
        "distances", distances);
}

/* Those of one kind and size together. */
static void add_caches(json_t *caches, hwloc_topology_t topology, int depth) {
    for (hwloc_obj_t cache = NULL; (cache = hwloc_get_next_obj_by_depth(topology, depth, cache));) {
        char type[32];
        hwloc_obj_type_snprintf(type, sizeof type, cache, 0);
        json_t *last = json_array_get(caches, json_array_size(caches) - 1);
        if (!cache->prev_cousin || count_at(last, "bytes") != cache->attr->cache.size)
            json_array_append_new(caches,
                                  last = json_pack("{ss sI s[]}", "type", type, "bytes",
                                                   (json_int_t)cache->attr->cache.size, "cpus"));
        json_array_append_new(json_object_get(last, "cpus"), of_cpus(cache->cpuset));
    }
}

static json_t *of_machine(const lull_node_map *map) {
    hwloc_topology_t topology = map->topology;
    json_t *nodes = json_array(), *caches = json_array();
    for (unsigned node = 0; node < map->count; node++)
        json_array_append_new(nodes, of_node(map, &map->nodes[node]));
    for (int depth = 0; depth < hwloc_topology_get_depth(topology); depth++)
        if (hwloc_obj_type_is_cache(hwloc_get_depth_type(topology, depth)))
            add_caches(caches, topology, depth);
    return must_have(json_pack("{sb si si si so so so sn}", "simulated", map->simulated, "packages",
                               hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE), "cores",
                               hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE), "cpus",
                               hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU), "allowed_cpus",
                               of_cpus(map->usable_cpus), "nodes", nodes, "caches", caches,
                               "probe"));
}

static void print_nodes(const json_t *nodes) {
    printf("\n%-6s%7s%11s%9s  %-20s%s\n", "node", "cores", "memory", "allowed", "CPUs",
           "distances");
    size_t i, to;
    json_t *node, *distance;
    json_array_foreach (nodes, i, node) {
        printf("%-6ju%7ju%11s%9s  %-19s", count_at(node, "node"), count_at(node, "cores"),
               lull_format_size(count_at(node, "memory_bytes")).text,
               json_is_true(json_object_get(node, "memory_allowed")) ? "yes" : "no",
               *text_at(node, "cpus") ? text_at(node, "cpus") : "none");
        json_array_foreach (json_object_get(node, "distances"), to, distance)
            printf(" %lld", json_integer_value(distance));
        putchar('\n');
    }
}

static void print_machine(const json_t *machine) {
    printf("%s: packages %ju, cores %ju, CPUs %ju\nAllowed CPUs: %s\n",
           json_is_true(json_object_get(machine, "simulated")) ? "A simulated machine"
                                                               : "This machine",
           count_at(machine, "packages"), count_at(machine, "cores"), count_at(machine, "cpus"),
           text_at(machine, "allowed_cpus"));
    print_nodes(json_object_get(machine, "nodes"));
    size_t i;
    json_t *each;
    json_array_foreach (json_object_get(machine, "caches"), i, each)
        printf("%s%-4s %zu of %s\n", i ? "" : "\n", text_at(each, "type"),
               json_array_size(json_object_get(each, "cpus")),
               lull_format_size(count_at(each, "bytes")).text);
    json_array_foreach (json_object_get(json_object_get(machine, "probe"), "pairs"), i, each)
        printf("%sFrom node %ju to %ju: %.1f ns, %.2f GB/s\n", i ? "" : "\n",
               count_at(each, "from"), count_at(each, "to"),
               json_number_value(json_object_get(each, "latency_ns")),
               json_number_value(json_object_get(each, "read_bytes_per_s")) / 1e9);
}

int command_topology(int argc, char **argv) {
    static char command[] = "lull topology";
    static const struct argp_option options[] = {
        {"json", JSON, .doc = "Print one JSON object"},
        {"topology", TOPOLOGY, "TEXT", .doc = "Show a simulated machine, as 'lull run' takes it"},
        {"probe", PROBE, "SIZE", OPTION_ARG_OPTIONAL,
         "Measure latency and bandwidth between nodes, over this much memory (default 256M)"},
        {0}};
    question asked = {0};
    argv[0] = command;
    argp_parse(&(struct argp){options, take, NULL,
                              "Show the nodes, cores and caches, and which this process may use."},
               argc, argv, 0, NULL, &asked);
    g_autofree lull_node_map *map = g_new0(lull_node_map, 1);
    lull_error error;
    if (!lull_node_map_load(map, asked.topology, &error)) die(&error);
    if (asked.probe_bytes && map->simulated)
        quit(EXIT_USAGE, "a simulated machine has nothing to probe");
    g_autoptr(json_t) machine = of_machine(map);
    if (asked.probe_bytes)
        json_object_set_new(machine, "probe", probe_nodes(map, asked.probe_bytes));
    if (asked.json) {
        json_dumpf(machine, stdout, JSON_REAL_PRECISION(6));
        putchar('\n');
    } else {
        print_machine(machine);
    }
    lull_node_map_free(map);
    return 0;
}
