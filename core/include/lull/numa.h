/* Where a heap's memory and threads are. docs/numa.md is the guide. */
#ifndef LULL_NUMA_H
#define LULL_NUMA_H

#include <lull/heap.h>

LULL_BEGIN_DECLS

#define LULL_MAX_NODES 64

/* Totals since the heap was created. A copy counts for the node that it came from, and is within
 * it only if its destination and its worker were there too. */
typedef struct lull_node_figures {
    uint64_t allocated_bytes; /* In this node's memory. */
    uint64_t copied_within_bytes, copied_across_bytes;
    uint64_t steals_within, steals_across;  /* Packets, by workers on this node. */
    uint64_t spills, spilled_bytes;         /* What was wanted here and found elsewhere. */
    uint64_t sampled_stores, remote_stores; /* By mutators here; the second into other nodes. */
} lull_node_figures;

typedef struct lull_placement {
    const char *policy;   /* In force: "none" if lull places nothing, and never "auto". */
    const char *topology; /* What is simulated; NULL on the real machine. */
    unsigned node_count;  /* 0 on a machine of one node, where nothing is counted. */
    unsigned numbers[LULL_MAX_NODES]; /* The kernel's. */
    lull_node_figures figures[LULL_MAX_NODES];
    bool counts_copies; /* Only once a copy has been counted: see lull_count_copy. */
} lull_placement;

/* The policy in force and each node's figures so far. Any thread may call this and the next two. */
lull_placement lull_placement_read(const lull_heap *heap);

/* The calling thread's node, as an index into a placement's arrays. */
unsigned lull_current_node(const lull_heap *heap);

/* Of some resident pages of the blocks in use: how many the kernel has on each node, and how many
 * of those the heap takes to be on another. */
typedef struct lull_page_sample {
    uint64_t found[LULL_MAX_NODES], misplaced[LULL_MAX_NODES];
} lull_page_sample;

/* False on one node, on a simulated machine, and if the kernel does not tell. */
bool lull_pages_sample(const lull_heap *heap, lull_page_sample *sample);

/* Whether a value of the `topology` option is the path of an XML file. */
bool lull_topology_names_a_file(const char *description);

/* What a topology says of its nodes, which are in the order of the kernel's numbers. */
typedef struct lull_node_map {
    struct hwloc_topology *topology;
    bool simulated;
    struct hwloc_bitmap_s *usable_cpus; /* By the calling thread. */
    unsigned count;
    struct lull_node {
        unsigned number;
        uint64_t memory_bytes;
        bool has_usable_memory;
        struct hwloc_bitmap_s *cpus;       /* No CPU is in two nodes. */
        uint64_t distance[LULL_MAX_NODES]; /* 10 and 20 if the topology gives none. */
    } nodes[LULL_MAX_NODES];
} lull_node_map;

/* `description` is NULL or a value of the `topology` option.
 * `map` must be zeroed, and be freed even after a failure. */
bool lull_node_map_load(lull_node_map *map, const char *description, lull_error *error);
void lull_node_map_free(lull_node_map *map);

LULL_END_DECLS

#endif
