#include "result.h"
#include <string.h>

static uint64_t counted(const run_result *result, const char *name) {
    for (size_t i = 0; i < result->to.counter_count; i++)
        if (strcmp(result->to.counters[i].name, name) == 0)
            return MEASURED(result, counters[i].value);
    return 0;
}

fragmentation fragmentation_of(const run_result *result) {
    uint64_t holes = counted(result, "holes"), in_holes = counted(result, "hole_bytes");
    uint64_t slivers = counted(result, "sliver_bytes"), small = counted(result, "small_hole_bytes");
    uint64_t freed = counted(result, "empty_block_bytes") + in_holes + slivers;
    if (!freed) return (fragmentation){0};
    return (fragmentation){freed, holes ? in_holes / holes : 0,
                           (double)(in_holes + slivers) / (double)freed,
                           (double)(small + slivers) / (double)freed};
}
