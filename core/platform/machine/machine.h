/* What this process may really use of the machine. */
#ifndef LULL_CORE_MACHINE_H
#define LULL_CORE_MACHINE_H

#include <lull/error.h>
#include <lull/kit/base.h>

#define LULL_MAX_CPUS 4096

typedef struct lull_machine {
    unsigned cores, nodes;
    bool pretended; /* By hwloc's environment variables. */
    uint64_t memory_bytes;
    uint16_t node_of_cpu[LULL_MAX_CPUS]; /* From the kernel's number to 0 .. nodes - 1. */
} lull_machine;

/* `machine` must be zeroed. */
bool lull_machine_probe(lull_machine *machine, lull_error *error);

/* As they are now: the calling thread's CPUs, or 0 if the kernel does not tell; and the limits. */
unsigned lull_cpus_of_thread(void);
struct lull_cgroup_limits lull_own_cgroup_limits(void);

size_t lull_page_bytes(void);

/* Reads "0-3,8" or "0-3+8" into `numbers`, all of which must be in `allowed`. */
struct hwloc_bitmap_s;
bool lull_numbers_parse(const char *option, const char *what, const char *text,
                        const struct hwloc_bitmap_s *allowed, struct hwloc_bitmap_s *numbers,
                        lull_error *error);

/* The tightest limits of a process's control groups, in version 1 or 2; UINT64_MAX for none.
 * `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup. */
typedef struct lull_cgroup_limits {
    uint64_t cores, memory_bytes;
} lull_cgroup_limits;

lull_cgroup_limits lull_cgroup_limits_read(const char *membership, const char *mount);

#endif
