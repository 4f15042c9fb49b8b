/* What this process may really use of the machine. */
#ifndef LULL_CORE_MACHINE_H
#define LULL_CORE_MACHINE_H

#include <lull/kit/base.h>

#define LULL_MAX_CPUS 4096

typedef struct lull_machine {
    unsigned cores, nodes;
    bool pretended; /* By hwloc's environment variables. */
    uint64_t memory_bytes;
    uint16_t node_of_cpu[LULL_MAX_CPUS]; /* From the kernel's number to 0 .. nodes - 1. */
} lull_machine;

/* Returns false with errno set. */
bool lull_machine_probe(lull_machine *machine);

/* The tightest limits of a process's control groups, in version 1 or 2; UINT64_MAX for none.
 * `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup. */
typedef struct lull_cgroup_limits {
    uint64_t cores, memory_bytes;
} lull_cgroup_limits;

lull_cgroup_limits lull_cgroup_limits_read(const char *membership, const char *mount);

#endif
