/* A thread's loads from memory, and those that another node served, where the CPU counts them. */
#ifndef LULL_TOOL_REMOTE_LOADS_H
#define LULL_TOOL_REMOTE_LOADS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct node_loads {
    uint64_t all, remote;
} node_loads;

typedef struct load_counters {
    int all, remote; /* Files, or -1. */
} load_counters;

/* Of the calling thread. The second closes them, and gives zeroes unless both were counted. */
load_counters load_counters_start(void);
node_loads load_counters_stop(load_counters counters);

#endif
