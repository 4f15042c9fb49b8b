/* Where hwloc's topologies come from. */
#ifndef LULL_CORE_DISCOVERY_H
#define LULL_CORE_DISCOVERY_H

#include <hwloc.h>
#include <lull/error.h>

/* Whether hwloc would find a real machine of one node. It takes milliseconds to start, and this
 * does not start it. */
bool lull_is_one_real_node(void);

/* The caller's own topology, with what the process may use now marked as allowed. `description`
 * is an XML file, a synthetic machine, or NULL for this one. */
hwloc_topology_t lull_topology_open(const char *description, lull_error *error);
void lull_topology_close(hwloc_topology_t topology);

#endif
