#include <lull/workload.h>

#define EACH_EXACT_WORKLOAD(X) X(trees) X(ring) X(cache) X(splay) X(graph)
#define EACH_RUNTIME_WORKLOAD(X) X(lisp) X(weakcache) X(loaders) X(leak) X(references)
#define EACH_HARD_SHAPE(X)                                                                         \
    X(array) X(list) X(buffers) X(tables) X(sleepers) X(roots) X(popular) X(fragments)
#define EACH_WORKLOAD(X)                                                                           \
    EACH_EXACT_WORKLOAD(X)                                                                         \
    X(gcbench) X(exchange) X(handoff) X(synthetic) EACH_RUNTIME_WORKLOAD(X) EACH_HARD_SHAPE(X)
#define DECLARE(name) extern const lull_workload LULL_WORKLOAD_SYMBOL(name);
#define ADDRESS(name) &LULL_WORKLOAD_SYMBOL(name),

EACH_WORKLOAD(DECLARE)

LULL_EXPORT const lull_workload *const LULL_WORKLOAD_SYMBOL(workloads)[] = {EACH_WORKLOAD(ADDRESS)
                                                                                NULL};
