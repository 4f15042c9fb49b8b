/* From the `bind` options to the CPUs of mutators and of the collector's threads. */
#include "memory/numa/numa.h"
#include <ctype.h>
#include <hwloc.h>
#include <stdlib.h>

static const char *const mutator_words[] = {"none", "compact", "spread", NULL};
static const char *const collector_words[] = {"shared", "apart", NULL};

/* A list comes after the words. */
enum { UNBOUND, COMPACT, SPREAD, MUTATORS_LISTED };
enum { SHARED, APART, COLLECTOR_LISTED };

static bool parse(const lull_numa *numa, const char *name, const char *const *words, uint64_t value,
                  uint64_t *choice, hwloc_bitmap_t cpus, lull_error *error) {
    const char *text = lull_option_path(value);
    if (isalpha((unsigned char)*text))
        return lull_option_parse(
            &(lull_option){name, LULL_OPTION_CHOICE, .default_text = *words, .choices = words},
            text, choice, error);
    for (*choice = 0; words[*choice];) ++*choice;
    return lull_numbers_parse(name, "CPU", text, numa->map.usable_cpus, cpus, error);
}

/* A CPU's core, or the CPU itself in a topology without cores. */
static hwloc_obj_t core_of(const lull_numa *numa, int cpu) {
    hwloc_obj_t pu = hwloc_get_pu_obj_by_os_index(numa->map.topology, (unsigned)cpu);
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(numa->map.topology, HWLOC_OBJ_CORE, pu);
    return core ? core : pu;
}

/* 0 for the first of a core's CPUs in `cpus`, 1 for the next, and so on. */
static unsigned sibling_rank(const lull_numa *numa, hwloc_const_bitmap_t cpus, int cpu) {
    hwloc_const_bitmap_t siblings = core_of(numa, cpu)->cpuset;
    unsigned rank = 0;
    for (int each = -1; (each = hwloc_bitmap_next(siblings, each)) < cpu;)
        rank += (unsigned)hwloc_bitmap_isset(cpus, (unsigned)each);
    return rank;
}

static void remove_cores(const lull_numa *numa, hwloc_bitmap_t from, hwloc_const_bitmap_t cpus) {
    for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
        hwloc_bitmap_andnot(from, from, core_of(numa, cpu)->cpuset);
}

/* Every second core of each node goes to the collector, so that it has workers on all of them. */
static void halve_cores(lull_numa *numa) {
    hwloc_const_bitmap_t usable = numa->map.usable_cpus;
    unsigned cores[LULL_MAX_NODES] = {0};
    for (int cpu = -1; (cpu = hwloc_bitmap_next(usable, cpu)) >= 0;)
        if (!sibling_rank(numa, usable, cpu) && cores[numa->node_of_cpu[cpu]]++ % 2)
            hwloc_bitmap_andnot(numa->mutator_cpus, numa->mutator_cpus, core_of(numa, cpu)->cpuset);
}

static int by_rank(const void *a, const void *b) {
    const cpu_seat *first = a, *second = b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

/* Both orders give each core one mutator before a second, within a node or over all of them. */
static bool order_seats(lull_numa *numa, uint64_t order) {
    hwloc_const_bitmap_t cpus = numa->mutator_cpus;
    numa->seats =
        lull_metadata_new(numa->heap, (size_t)hwloc_bitmap_weight(cpus) * sizeof(cpu_seat));
    if (!numa->seats) return false;
    uint64_t cores[LULL_MAX_NODES] = {0};
    for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;) {
        uint64_t node = numa->node_of_cpu[cpu], sibling = sibling_rank(numa, cpus, cpu);
        uint64_t rank = (unsigned)cpu;
        if (order == COMPACT) rank |= node << 48 | sibling << 32;
        if (order == SPREAD || order == UNBOUND) {
            uint64_t earlier = 0;
            for (const cpu_seat *seat = numa->seats; seat < numa->seats + numa->seat_count; seat++)
                earlier += sibling && seat->node == node && seat->rank >> 48 == sibling;
            rank |= sibling << 48 | (sibling ? earlier : cores[node]++) << 32 | node << 16;
        }
        numa->seats[numa->seat_count++] = (cpu_seat){(unsigned)cpu, (unsigned)node, 0, rank};
    }
    qsort(numa->seats, numa->seat_count, sizeof *numa->seats, by_rank);
    return true;
}

static uint64_t nodes_of(const lull_numa *numa, hwloc_const_bitmap_t cpus) {
    uint64_t nodes = 0;
    for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
        nodes |= NODE_BIT(numa->node_of_cpu[cpu]);
    return nodes;
}

static bool index_cpus(lull_numa *numa, lull_error *error) {
    if (hwloc_bitmap_last(hwloc_topology_get_topology_cpuset(numa->map.topology)) >= LULL_MAX_CPUS)
        return lull_fail(error, LULL_INVALID, "lull places at most %d CPUs", LULL_MAX_CPUS);
    for (unsigned node = 0; node < numa->map.count; node++)
        for (int cpu = -1; (cpu = hwloc_bitmap_next(numa->map.nodes[node].cpus, cpu)) >= 0;)
            numa->node_of_cpu[cpu] = (uint8_t)node;
    return true;
}

bool lull_numa_choose_cpus(lull_numa *numa, lull_error *error) {
    const lull_heap_settings *settings = &numa->heap->settings;
    hwloc_bitmap_t mutators = numa->mutator_cpus = hwloc_bitmap_dup(numa->map.usable_cpus);
    hwloc_bitmap_t collector = numa->collector_cpus = hwloc_bitmap_dup(numa->map.usable_cpus);
    uint64_t order, company;
    if (!mutators || !collector || !index_cpus(numa, error) ||
        !parse(numa, "bind", mutator_words, settings->bind, &order, mutators, error) ||
        !parse(numa, "bind-collector", collector_words, settings->bind_collector, &company,
               collector, error))
        return false;
    if (company == SHARED && hwloc_bitmap_copy(collector, mutators)) return false;
    if (company == APART && order != MUTATORS_LISTED) halve_cores(numa);
    if (company == APART) remove_cores(numa, collector, mutators);
    if (hwloc_bitmap_iszero(collector)) {
        char allowed[160];
        hwloc_bitmap_list_snprintf(allowed, sizeof allowed, numa->map.usable_cpus);
        return lull_fail(
            error, LULL_INVALID,
            "bind-collector: no core is left for the collector; the allowed CPUs are %s", allowed);
    }
    numa->pins_mutators = order != UNBOUND;
    numa->binds_threads = order != UNBOUND || company != SHARED;
    numa->mutator_nodes = nodes_of(numa, mutators);
    numa->collector_nodes = nodes_of(numa, collector);
    return order_seats(numa, order);
}
