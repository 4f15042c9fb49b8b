#include <lull/workload.h>

#define EACH_WORKLOAD(X)                                                                           \
    X(trees) X(ring) X(cache) X(splay) X(graph) X(exchange) X(handoff) X(synthetic) X(lisp)
#define DECLARE(name) extern const lull_workload LULL_WORKLOAD_SYMBOL(name);
#define ADDRESS(name) &LULL_WORKLOAD_SYMBOL(name),

EACH_WORKLOAD(DECLARE)

LULL_EXPORT const lull_workload *const LULL_WORKLOAD_SYMBOL(workloads)[] = {EACH_WORKLOAD(ADDRESS)
                                                                                NULL};
