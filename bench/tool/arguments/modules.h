/* Finding a workload: built in, inlined into a collector's plug-in, or a module of its own. */
#ifndef LULL_TOOL_MODULES_H
#define LULL_TOOL_MODULES_H

#include "arguments.h"

const lull_workload *load_workload(const char *path, lull_error *error);

/* The operand, in the fastest shape that suits the collector. Dies if there is none. */
const lull_workload *find_workload(const arguments *given, bool may_be_inlined);

#endif
