/* Serial and Serial Old: the two generations, with no thread but the one that collects. */
#include <lull/kit/barriers.h>
#include <lull/kit/generations.h>
#include <lull/kit/options.h>

typedef struct serial {
    lull_generations generations;
    lull_barriers barriers;
} serial;

static const lull_option options[] = {LULL_GENERATIONS_OPTIONS, {0}};

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    serial *gc = heap->state;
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
    .name = "serial",
    .summary = "Generational, on one thread: a copying young generation over mark-compact",
    .log_dialect = "serial",
    .state_bytes = sizeof(serial),
    .options = options,
    .start = start,
    .collect = lull_generations_collect,
    .unused_options = "workers",
    .hotspot_flags = "UseSerialGC",
    .hotspot_defaults = LULL_GENERATIONS_HOTSPOT_DEFAULTS,
};
