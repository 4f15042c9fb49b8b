#include <lull/workload.h>

#define EACH_WORKLOAD(X) X(trees) X(ring) X(cache) X(splay) X(graph) X(exchange)
#define DECLARE(name) extern const lull_workload LULL_SHAPED(name);
#define ADDRESS(name) &LULL_SHAPED(name),

EACH_WORKLOAD(DECLARE)

const lull_workload *const LULL_SHAPED(workloads)[] = {EACH_WORKLOAD(ADDRESS) NULL};
