/* ParNew and Serial Old: the workers share a young collection, and one thread does a full one. */
#include <lull/kit/barriers.h>
#include <lull/kit/generations.h>
#include <lull/kit/options.h>

typedef struct parnew {
    lull_generations generations;
    lull_barriers barriers;
} parnew;

static const lull_option options[] = {LULL_GENERATIONS_OPTIONS, {0}};

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    parnew *gc = heap->state;
    if (!lull_card_table_init(&gc->barriers, heap) ||
        !lull_generations_init(heap, &gc->barriers.remembered, 1))
        return false;
    if (lull_young_fixed_bytes(&gc->generations.young))
        lull_ignore_pause_target(heap, "has generations of a fixed size");
    return true;
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    LULL_GENERATIONS_HOOKS,
    .name = "parnew",
    .summary = "As serial, with a parallel young collection",
    .log_dialect = "serial",
    .state_bytes = sizeof(parnew),
    .options = options,
    .start = start,
    .collect = lull_generations_collect,
    .hotspot_flags = "UseParNewGC",
    .hotspot_defaults = LULL_GENERATIONS_HOTSPOT_DEFAULTS,
};
