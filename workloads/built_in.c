#include <lull/workload.h>

extern const lull_workload lull_trees, lull_ring, lull_cache, lull_splay, lull_graph, lull_exchange;

const lull_workload *const *lull_workloads(void) {
    static const lull_workload *const all[] = {
        &lull_trees, &lull_ring, &lull_cache, &lull_splay, &lull_graph, &lull_exchange, NULL};
    return all;
}
