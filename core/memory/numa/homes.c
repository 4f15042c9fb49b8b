/* From the `numa` option to the nodes that hold the heap, and each thread's home among them. */
#include "memory/numa/numa.h"
#include <errno.h>
#include <hwloc.h>
#include <string.h>

static const char *const policies[] = {[NUMA_LOCAL] = "local",
                                       [NUMA_INTERLEAVE] = "interleave",
                                       [NUMA_FIRST_TOUCH] = "first-touch",
                                       [NUMA_BIND] = "bind:NODES",
                                       [NUMA_REMOTE] = "remote",
                                       "auto",
                                       NULL};
static const char bind_prefix[] = "bind:";

static bool says(uint64_t option, const char *word) {
    return lull_names_match(lull_option_path(option), word);
}

static bool read_bound_nodes(lull_numa *numa, const char *list, lull_error *error) {
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc(), listed = hwloc_bitmap_alloc();
    bool read = allowed && listed;
    LULL_EACH_BIT (rest, numa->memory_nodes)
        read = read && !hwloc_bitmap_set(allowed, numa->map.nodes[lull_lowest_bit(rest)].number);
    read = read && lull_numbers_parse("numa", "node", list, allowed, listed, error);
    for (unsigned node = 0; read && node < numa->map.count; node++)
        if (!hwloc_bitmap_isset(listed, numa->map.nodes[node].number))
            numa->memory_nodes &= ~NODE_BIT(node);
    hwloc_bitmap_free(allowed);
    hwloc_bitmap_free(listed);
    return read;
}

static bool read_policy(lull_numa *numa, lull_error *error) {
    const char *text = lull_option_path(numa->heap->settings.numa);
    for (unsigned node = 0; node < numa->map.count; node++)
        if (numa->map.nodes[node].has_usable_memory) numa->memory_nodes |= NODE_BIT(node);
    if (!numa->memory_nodes) return lull_fail(error, LULL_INVALID, "no node has usable memory");
    if (strncasecmp(text, bind_prefix, strlen(bind_prefix)) == 0) {
        numa->policy = NUMA_BIND;
        numa->policy_name = text;
        return read_bound_nodes(numa, text + strlen(bind_prefix), error);
    }
    uint64_t choice;
    if (!lull_option_parse(
            &(lull_option){"numa", LULL_OPTION_CHOICE, .default_text = "auto", .choices = policies},
            text, &choice, error))
        return false;
    numa->policy = choice > NUMA_REMOTE ? NUMA_LOCAL : (numa_policy)choice;
    numa->policy_name = policies[numa->policy];
    return true;
}

/* Equals are taken in turn from the node itself, so that not every node picks the same one. */
void lull_numa_sort_by_distance(const lull_numa *numa, unsigned from, uint64_t nodes,
                                uint8_t *order) {
    const uint64_t *distance = numa->map.nodes[from].distance;
    for (unsigned step = 0, count = 0; step < numa->map.count; step++) {
        unsigned node = (from + step) % numa->map.count;
        if (!(nodes & NODE_BIT(node))) continue;
        unsigned at = count++;
        for (; at && distance[order[at - 1]] > distance[node]; at--) order[at] = order[at - 1];
        order[at] = (uint8_t)node;
    }
}

static void sort_by_distance(lull_numa *numa) {
    numa->memory_node_count = (unsigned)__builtin_popcountll(numa->memory_nodes);
    for (unsigned from = 0; from < numa->map.count; from++)
        lull_numa_sort_by_distance(numa, from, numa->memory_nodes, numa->nearest[from]);
}

static bool choose_homes(lull_numa *numa, lull_error *error) {
    bool remote = numa->policy == NUMA_REMOTE;
    sort_by_distance(numa);
    uint64_t homes = 0;
    LULL_EACH_BIT (rest, numa->mutator_nodes) {
        unsigned node = lull_lowest_bit(rest);
        numa->home[node] = numa->nearest[node][remote ? numa->memory_node_count - 1 : 0];
        homes |= NODE_BIT(numa->home[node]);
        if (remote && numa->home[node] == node)
            return lull_fail(
                error, LULL_INVALID,
                "numa: remote needs memory on another node; the only allowed node is %u",
                numa->map.nodes[node].number);
    }
    /* A range on a node that is nobody's home could only be spilled into. */
    if (remote || numa->policy == NUMA_LOCAL) numa->memory_nodes = homes;
    sort_by_distance(numa);
    for (unsigned node = 0; node < numa->map.count; node++)
        if (!(numa->mutator_nodes & NODE_BIT(node)))
            numa->home[node] = numa->nearest[node][remote ? numa->memory_node_count - 1 : 0];
    return true;
}

void lull_numa_price_nodes(lull_numa *numa) {
    const lull_heap_settings *settings = &numa->heap->settings;
    uint64_t staffed = 0;
    for (unsigned helper = 0; helper < settings->workers; helper++)
        staffed |= NODE_BIT(lull_numa_helper_node(numa, helper));
    if (settings->workers == 1) staffed = numa->mutator_nodes;
    bool routed = numa->routes && settings->workers > 1;
    for (unsigned node = 0; node < numa->map.count; node++) {
        uint64_t workers = routed && staffed & NODE_BIT(node) ? NODE_BIT(node) : staffed;
        uint64_t sum = 0, count = 0;
        LULL_EACH_BIT (rest, workers) {
            unsigned from = lull_lowest_bit(rest);
            const uint64_t *distance = numa->map.nodes[from].distance;
            bool by_distance = from == node || settings->remote_price == LULL_AUTO;
            sum += by_distance ? 100 * distance[node] / distance[from] : settings->remote_price;
            count++;
        }
        numa->price[node] = (unsigned)lull_max(100, sum / lull_max(count, 1));
    }
}

size_t lull_priced_work(const lull_blocks *blocks, uint32_t index, size_t work) {
    return blocks->numa ? work * blocks->numa->price[LULL_GET(blocks->nodes[index])] / 100 : work;
}

static void destroy(void *argument) {
    lull_numa *numa = argument;
    if (numa->has_key) pthread_key_delete(numa->pretended_node);
    hwloc_bitmap_free(numa->mutator_cpus);
    hwloc_bitmap_free(numa->collector_cpus);
    lull_node_map_free(&numa->map);
}

/* What was asked for must happen. What lull chose by itself is given up, with a warning. */
static bool ask_kernel(lull_numa *numa, bool chosen, lull_error *warning, lull_error *error) {
    bool threads_refused =
        (numa->binds_threads || numa->routes) && !lull_numa_bind_self(numa, numa->map.usable_cpus);
    if (!threads_refused && (!numa->binds_memory || lull_numa_may_bind_memory(numa))) return true;
    const char *what = threads_refused ? "threads" : "memory";
    if (chosen || (threads_refused && numa->binds_threads))
        return lull_fail(error, LULL_SYSTEM, "the kernel refuses to bind %s: %s", what,
                         strerror(errno));
    lull_fail(warning, LULL_SYSTEM, "the heap is not placed: the kernel refuses to bind %s: %s",
              what, strerror(errno));
    numa->binds_memory = numa->routes = false;
    return true;
}

bool lull_numa_init(lull_heap *heap, lull_error *warning, lull_error *error) {
    lull_machine *machine = heap->parts.machine;
    const lull_heap_settings *settings = &heap->settings;
    bool chosen = !says(settings->numa, "auto");
    heap->blocks.homes = 1;
    if (!chosen && says(settings->bind, "none") && says(settings->bind_collector, "shared") &&
        says(settings->topology, "none") && !machine->pretended &&
        (machine->nodes == 1 || machine->nodes > LULL_MAX_NODES))
        return true;

    lull_numa *numa = lull_metadata_new(heap, sizeof *numa);
    if (!numa || !lull_at_destroy(heap, destroy, numa)) return false;
    numa->heap = heap;
    if (!lull_node_map_load(&numa->map, lull_option_path(settings->topology), error) ||
        !lull_numa_choose_cpus(numa, error) || !read_policy(numa, error) ||
        !choose_homes(numa, error))
        return false;
    bool many = numa->map.count > 1;
    numa->binds_memory = chosen || many;
    numa->routes = many && (numa->policy == NUMA_LOCAL || numa->policy == NUMA_BIND);
    if (numa->map.simulated) {
        if ((errno = pthread_key_create(&numa->pretended_node, NULL))) return false;
        numa->has_key = true;
    } else if (!ask_kernel(numa, chosen, warning, error)) {
        return false;
    }
    size_t cpus = (size_t)hwloc_bitmap_weight(numa->collector_cpus);
    machine->cores = (unsigned)(numa->map.simulated ? cpus : lull_min(cpus, machine->cores));
    heap->parts.numa = numa;
    if (!many || !numa->binds_memory) return true;
    heap->blocks.numa = numa;
    if (numa->policy != NUMA_INTERLEAVE && numa->policy != NUMA_FIRST_TOUCH &&
        numa->memory_node_count > 1)
        heap->blocks.homes = numa->map.count;
    return true;
}
