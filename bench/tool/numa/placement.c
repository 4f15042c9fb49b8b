/* A run's placement, as JSON and for people. */
#include "numa.h"
#include <inttypes.h>

#define OF_NODE(field) MEASURED(result, placement.figures[node].field)
#define SIZE(bytes) lull_format_size(bytes).text
#define COPIED(field) (placement->counts_copies ? SIZE(OF_NODE(field)) : "not counted")

static json_t *of_node(const run_result *result, unsigned node, const lull_page_sample *pages) {
    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {
        {"node", result->to.placement.numbers[node]},
        {"allocated_bytes", OF_NODE(allocated_bytes)},
        {"copied_within_bytes", OF_NODE(copied_within_bytes)},
        {"copied_across_bytes", OF_NODE(copied_across_bytes)},
        {"steals_within", OF_NODE(steals_within)},
        {"steals_across", OF_NODE(steals_across)},
        {"sampled_stores", OF_NODE(sampled_stores)},
        {"remote_stores", OF_NODE(remote_stores)},
        {"spills", OF_NODE(spills)},
        {"spilled_bytes", OF_NODE(spilled_bytes)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        json_object_set_new(object, counts[i].key, json_integer((json_int_t)counts[i].value));
    if (!result->to.placement.counts_copies) {
        json_object_set_new(object, "copied_within_bytes", json_null());
        json_object_set_new(object, "copied_across_bytes", json_null());
    }
    json_object_set_new(object, "sampled_pages",
                        pages ? json_integer((json_int_t)pages->found[node]) : json_null());
    json_object_set_new(object, "misplaced_pages",
                        pages ? json_integer((json_int_t)pages->misplaced[node]) : json_null());
    return object;
}

/* The mutators' remote share: of their loads if the CPU counts those, or else of sampled stores. */
typedef struct accesses {
    const char *source;
    uint64_t all, remote;
} accesses;

static accesses accesses_of(const run_result *result) {
    if (result->loads.all)
        return (accesses){"counted loads", result->loads.all, result->loads.remote};
    accesses sampled = {"sampled stores"};
    for (unsigned node = 0; node < result->to.placement.node_count; node++) {
        sampled.all += OF_NODE(sampled_stores);
        sampled.remote += OF_NODE(remote_stores);
    }
    return sampled;
}

static json_t *of_accesses(accesses seen) {
    if (!seen.all) return json_null();
    return json_pack("{ss sI sI}", "source", seen.source, "all", (json_int_t)seen.all, "remote",
                     (json_int_t)seen.remote);
}

json_t *placement_json(const run_result *result) {
    const lull_placement *placement = &result->to.placement;
    lull_page_sample pages;
    bool sampled = result->heap && lull_pages_sample(result->heap, &pages);
    json_t *nodes = json_array();
    for (unsigned node = 0; node < placement->node_count; node++)
        json_array_append_new(nodes, of_node(result, node, sampled ? &pages : NULL));
    return json_pack("{ss so so}", "policy", placement->policy, "nodes", nodes, "accesses",
                     of_accesses(accesses_of(result)));
}

void print_placement(const run_result *result) {
    const lull_placement *placement = &result->to.placement;
    if (!placement->node_count) return;
    lull_page_sample pages;
    bool sampled = result->heap && lull_pages_sample(result->heap, &pages);
    printf("\nPlacement: %s%s\n%-8s%11s%15s%13s%15s%8s%11s%s\n", placement->policy,
           placement->topology ? ", simulated" : "", "  node", "allocated", "copied within",
           "across", "steals within", "across", "spilled",
           sampled ? "  sampled pages  misplaced" : "");
    for (unsigned node = 0; node < placement->node_count; node++) {
        printf("  %-6u%11s%15s%13s%15" PRIu64 "%8" PRIu64 "%11s", placement->numbers[node],
               SIZE(OF_NODE(allocated_bytes)), COPIED(copied_within_bytes),
               COPIED(copied_across_bytes), OF_NODE(steals_within), OF_NODE(steals_across),
               SIZE(OF_NODE(spilled_bytes)));
        if (sampled) printf("%15" PRIu64 "%11" PRIu64, pages.found[node], pages.misplaced[node]);
        putchar('\n');
    }
    accesses seen = accesses_of(result);
    if (seen.all)
        printf("  Of the mutators' %" PRIu64 " %s, %.1f%% were remote.\n", seen.all, seen.source,
               100 * (double)seen.remote / (double)seen.all);
}
