/* The heap that a seed asks for: small, so that collections come often, and under varied stress. */
#include "round.h"
#include "tool/tool.h"
#include <lull/kit/collector.h>
#include <stdio.h>
#include <string.h>

typedef enum need { NOTHING, A_CYCLE, A_YOUNG_GENERATION, THE_OPTION } need;

static const struct variation {
    const char *name;
    need needs;
    const char *values[4];
} variations[] = {
    {"heap", NOTHING, {"4m", "4m", "5m", "8m"}},
    {"block-size", NOTHING, {"4k", "4k", "8k", "16k"}},
    {"workers", NOTHING, {"1", "2", "2", "3"}},
    {"pause-target", NOTHING, {"200us", "1ms", "10ms", "10ms"}},
    {"step-size", NOTHING, {"2", "8", "8", "64"}},
    {"verify", NOTHING, {"on", "on", "off", "off"}},
    {"poison", NOTHING, {"on", "on", "on", "off"}},
    {"stress-every", NOTHING, {"0", "0", "0", "150"}},
    {"stress-cycles", A_CYCLE, {"off", "off", "on", "on"}},
    {"stress-failures", A_YOUNG_GENERATION, {"0", "0", "0", "13"}},
    /* The rows that the kit's parts give to a collector's table, and one of g1's. */
    {"eden", THE_OPTION, {"auto", "auto", "32k", "256k"}},
    {"max-age", THE_OPTION, {"0", "1", "3", "15"}},
    {"mark-stack", THE_OPTION, {"auto", "auto", "auto", "1k"}},
    {"concurrent-threads", THE_OPTION, {"1", "1", "1", "2"}},
    {"start-occupancy", THE_OPTION, {"auto", "auto", "10", "100"}},
    {"waste", THE_OPTION, {"0", "0", "0", "25"}},
    {"initial-heap", NOTHING, {"auto", "auto", "auto", "1m"}},
    {"policy", NOTHING, {"lull", "lull", "lull", "hotspot"}},
    {"pretenure", THE_OPTION, {"0", "0", "0", "400"}},
    {"survivor-ratio", THE_OPTION, {"auto", "auto", "auto", "1"}},
    {"soft-idle", NOTHING, {"0ms", "0ms", "100us", "1s"}},
    {"concurrent-requests", A_CYCLE, {"off", "off", "off", "on"}},
    {"stress-in-place", THE_OPTION, {"0", "0", "1", "7"}},
    {"break-chains", THE_OPTION, {"auto", "auto", "on", "on"}},
    {"nursery", THE_OPTION, {"auto", "2k", "2k", "12k"}},
    {"defragment", THE_OPTION, {"auto", "auto", "on", "on"}},
    {"sticky", THE_OPTION, {"off", "off", "on", "on"}},
    {"stress-evacuation", THE_OPTION, {"0", "0", "0", "3"}},
    {"immediate-threshold", THE_OPTION, {"100", "100", "100", "70"}},
    {"fragmentation-limit", THE_OPTION, {"0", "0", "25", "90"}},
    {"garbage-threshold", THE_OPTION, {"0", "0", "0", "25"}},
    {"cores", A_CYCLE, {"auto", "1", "3", "8"}},
};

/* A plug-in may have an option of the same name that means something else. */
static bool accepts(const lull_collector *collector, const char *name, const char *text) {
    const lull_option *option = lull_option_find(lull_collector_options(collector), name);
    uint64_t value;
    return option && lull_option_parse(option, text, &value, NULL);
}

/* A module decides alone, and these would contradict it. HotSpot's defaults turn pacing off,
 * and size the young generation. */
static bool is_left_to_a_module(const policy_modules *modules, const char *name) {
    if (strcmp(name, "policy") == 0)
        return modules->of[LULL_PACER] || modules->of[LULL_YOUNG_SIZING];
    if (strcmp(name, "eden") == 0) return modules->of[LULL_YOUNG_SIZING];
    return strcmp(name, "start-occupancy") == 0 && modules->of[LULL_TRIGGER];
}

char *round_options(const round_plan *plan, bool has_cycle, bool has_young) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&text, &length));
    uint64_t random = ~plan->seed;
    for (const struct variation *each = variations; each < variations + LULL_COUNT_OF(variations);
         each++) {
        const char *value = each->values[lull_random(&random) % LULL_COUNT_OF(each->values)];
        const bool met[] = {true, has_cycle, has_young,
                            accepts(plan->collector, each->name, value)};
        if (met[each->needs] && lull_collector_uses(plan->collector, each->name) &&
            !is_left_to_a_module(&plan->policies, each->name))
            fprintf(out, "%s=%s ", each->name, value);
    }
    /* Room for all that an operation can allocate, and for a pin's or a thread's unused span. */
    if (plan->collector->reclaims_within == LULL_NEVER_RECLAIMS)
        fprintf(out, "heap=%zuk ", (size_t)(16384 + 4 * plan->operations));
    fputs(plan->options, out);
    fclose(out);
    return must_have(text);
}
