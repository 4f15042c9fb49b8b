#include "hotspot/log_dialects.h"
#include <lull/kit/base.h>
#include <string.h>

#define TABLE(...) ((const translation[]){__VA_ARGS__})

static const translation stopped_pauses[] = {{"young", "Pause Young (Allocation Failure)"},
                                             {NULL, "Pause Full (Allocation Failure)"}},
                         no_phases[] = {{NULL, NULL}};

/* The first is for a collector that declares none, since it has a name for every event. */
static const dialect dialects[] = {
    {"cms", "Concurrent Mark Sweep", "ParNew", "CMS", "gc",
     .pauses = TABLE({"initial-mark", "Pause Initial Mark"}, {"remark", "Pause Remark"},
                     {"full", "Pause Full (Allocation Failure)"},
                     {NULL, "Pause Young (Allocation Failure)"}),
     .phases = TABLE({"preclean", "Concurrent Preclean"}, {"sweep", "Concurrent Sweep"},
                     {NULL, "Concurrent Mark"})},
    {"g1", "G1", .phase_tags = "gc,marking", .cycle = "Concurrent Cycle",
     .marking = "Concurrent Mark",
     .pauses = TABLE({"mixed", "Pause Young (Mixed) (G1 Evacuation Pause)"},
                     {"initial-mark", "Pause Young (Concurrent Start) (G1 Evacuation Pause)"},
                     {"remark", "Pause Remark"}, {"cleanup", "Pause Cleanup"},
                     {"full", "Pause Full (G1 Evacuation Pause)"},
                     {NULL, "Pause Young (Normal) (G1 Evacuation Pause)"}),
     .phases = TABLE({"references", "Concurrent Preclean"}, {"finalization", "Concurrent Preclean"},
                     {"reclaim", "Concurrent Rebuild Remembered Sets"},
                     {"rebuild", "Concurrent Rebuild Remembered Sets"},
                     {"clear", "Concurrent Cleanup for Next Mark"},
                     {NULL, "Concurrent Mark From Roots"})},
    {"shenandoah", "Shenandoah", .phase_tags = "gc",
     .pauses =
         TABLE({"initial-mark", "Pause Init Mark"}, {"young-mark", "Pause Init Mark"},
               {"final-update", "Pause Final Update Refs"}, {"degenerate", "Pause Degenerated GC"},
               {"full", "Pause Full"}, {NULL, "Pause Final Mark"}),
     .phases =
         TABLE({"references", "Concurrent precleaning"}, {"finalization", "Concurrent precleaning"},
               {"reclaim", "Concurrent cleanup"}, {"select", "Concurrent cleanup"},
               {"evacuate", "Concurrent evacuation"}, {"prepare", "Concurrent evacuation"},
               {"relocate", "Concurrent evacuation"}, {"update", "Concurrent update references"},
               {"clean", "Concurrent cleanup"}, {NULL, "Concurrent marking"})},
    {"serial", "Serial", "DefNew", "Tenured", "gc", .pauses = stopped_pauses, .phases = no_phases},
    {"parallel", "Parallel", "PSYoungGen", "ParOldGen", "gc", .pauses = stopped_pauses,
     .phases = no_phases},
};

const dialect *lull_dialect_named(const char *name) {
    for (const dialect *each = dialects; each < dialects + LULL_COUNT_OF(dialects); each++)
        if (!name || lull_names_match(name, each->name)) return each;
    return NULL;
}

const char *lull_translate(const translation *table, const char *kind) {
    while (table->kind && strcmp(table->kind, kind) != 0) table++;
    return table->name;
}
