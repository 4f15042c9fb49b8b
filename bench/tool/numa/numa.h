/* What the tool shows and measures of nodes. docs/numa.md describes the formats. */
#ifndef LULL_BENCH_NUMA_H
#define LULL_BENCH_NUMA_H

#include "tool/result/result.h"

/* A run's figures for each node. */
json_t *placement_json(const run_result *result);
void print_placement(const run_result *result);

/* Latency and bandwidth from each node with CPUs to each with memory, of the real machine. Dies if
 * the kernel does not place either as asked. */
enum { DEFAULT_PROBE_MIB = 256 };
json_t *probe_nodes(const lull_node_map *map, size_t bytes);

/* The probe of this host in a sweep's folder, which is made on first use. Null on one node. */
json_t *probe_stored_in(const char *folder, const char *host);

#endif
