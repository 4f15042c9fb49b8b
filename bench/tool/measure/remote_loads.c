#include "remote_loads.h"
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In one group, so that both count for the same time. A node's "miss" is a remote access. */
static int open_node_loads(uint64_t result, int group) {
    struct perf_event_attr event = {.type = PERF_TYPE_HW_CACHE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_HW_CACHE_NODE |
                                              PERF_COUNT_HW_CACHE_OP_READ << 8 | result << 16,
                                    .exclude_kernel = true,
                                    .exclude_hv = true};
    return (int)syscall(SYS_perf_event_open, &event, 0, -1, group, PERF_FLAG_FD_CLOEXEC);
}

load_counters load_counters_start(void) {
    int all = open_node_loads(PERF_COUNT_HW_CACHE_RESULT_ACCESS, -1);
    return (load_counters){all,
                           all < 0 ? -1 : open_node_loads(PERF_COUNT_HW_CACHE_RESULT_MISS, all)};
}

node_loads load_counters_stop(load_counters counters) {
    node_loads loads = {0};
    bool counted = counters.remote >= 0 && read(counters.all, &loads.all, sizeof loads.all) > 0 &&
                   read(counters.remote, &loads.remote, sizeof loads.remote) > 0;
    if (counters.remote >= 0) close(counters.remote);
    if (counters.all >= 0) close(counters.all);
    return counted ? loads : (node_loads){0};
}
