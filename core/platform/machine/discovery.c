/* Discovery takes milliseconds, so the real machine is discovered once and then copied. */
#include "platform/machine/discovery.h"
#include "platform/platform.h"
#include <errno.h>
#include <lull/numa.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ONLINE_NODES "/sys/devices/system/node/online"

/* The kernel's lists of what is plugged in, such as "0-3,8". */
typedef struct hardware {
    char cpus[1024], nodes[128], nodes_with_memory[128];
} hardware;

/* Under lull_forks_hold. */
static hwloc_topology_t discovered;
static hardware discovered_on;

/* Leaves `list` as it was if the kernel has none. */
static void read_list(const char *path, char *list, int size) {
    FILE *file = fopen(path, "re");
    if (!file) return;
    if (!fgets(list, size, file)) *list = '\0';
    fclose(file);
}

static hardware read_hardware(void) {
    hardware now = {0};
    read_list("/sys/devices/system/cpu/online", now.cpus, sizeof now.cpus);
    read_list(ONLINE_NODES, now.nodes, sizeof now.nodes);
    read_list("/sys/devices/system/node/has_memory", now.nodes_with_memory,
              sizeof now.nodes_with_memory);
    return now;
}

static bool environment_changes_discovery(void) {
    static const char *const names[] = {"HWLOC_XMLFILE",    "HWLOC_SYNTHETIC",  "HWLOC_FSROOT",
                                        "HWLOC_CPUID_PATH", "HWLOC_COMPONENTS", "HWLOC_THISSYSTEM",
                                        "HWLOC_ALLOW"};
    for (size_t i = 0; i < LULL_COUNT_OF(names); i++)
        if (getenv(names[i])) return true;
    return false;
}

bool lull_is_one_real_node(void) {
    char nodes[sizeof discovered_on.nodes] = "";
    read_list(ONLINE_NODES, nodes, sizeof nodes);
    return !environment_changes_discovery() && !strpbrk(nodes, ",-");
}

static hwloc_topology_t load(const char *description, unsigned long flags, lull_error *error) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology)) {
        lull_fail(error, LULL_SYSTEM, "cannot start hwloc: %s", strerror(errno));
        return NULL;
    }
    /* A node without memory is one that the process may not use, and its CPUs still belong to it.
     */
    hwloc_topology_set_flags(topology, flags | HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                           HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    bool described =
        !description || (lull_topology_names_a_file(description)
                             ? hwloc_topology_set_xml(topology, description)
                             : hwloc_topology_set_synthetic(topology, description)) == 0;
    if (described && hwloc_topology_load(topology) == 0) return topology;
    if (description)
        lull_fail(error, LULL_INVALID,
                  "topology: '%.200s' is neither a readable hwloc XML file nor a description such "
                  "as \"pack:2 numa:1 core:4 pu:1\"",
                  description);
    else
        lull_fail(error, LULL_SYSTEM, "cannot read the machine's topology: %s", strerror(errno));
    hwloc_topology_destroy(topology);
    return NULL;
}

/* A cpuset may change at any time, so each copy reads it again. */
static hwloc_topology_t copy_discovered(lull_error *error) {
    hardware now = read_hardware();
    if (!discovered || memcmp(&now, &discovered_on, sizeof now) != 0) {
        if (discovered) hwloc_topology_destroy(discovered);
        discovered_on = now;
        if (!(discovered = load(NULL, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM, error))) return NULL;
    }
    hwloc_topology_t copy;
    bool copied = hwloc_topology_dup(&copy, discovered) == 0;
    if (copied &&
        hwloc_topology_allow(copy, NULL, NULL, HWLOC_ALLOW_FLAG_LOCAL_RESTRICTIONS) == 0 &&
        hwloc_topology_refresh(copy) == 0)
        return copy;
    lull_fail(error, LULL_SYSTEM, "cannot copy the machine's topology: %s", strerror(errno));
    if (copied) hwloc_topology_destroy(copy);
    return NULL;
}

hwloc_topology_t lull_topology_open(const char *description, lull_error *error) {
    lull_forks_hold();
    hwloc_topology_t topology = description || environment_changes_discovery()
                                    ? load(description, 0, error)
                                    : copy_discovered(error);
    lull_forks_release();
    return topology;
}

void lull_topology_close(hwloc_topology_t topology) {
    lull_forks_hold();
    hwloc_topology_destroy(topology);
    lull_forks_release();
}
