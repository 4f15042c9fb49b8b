/* Two generations that are both collected with the world stopped: a young one, over an old one that
 * is filled by bumping and emptied by compaction. */
#ifndef LULL_KIT_GENERATIONS_H
#define LULL_KIT_GENERATIONS_H

#include <lull/kit/compactor.h>
#include <lull/kit/young.h>

/* It must be the first member of the collector's state. */
typedef struct lull_generations {
    lull_young young;
    lull_marker marker;
    lull_compactor compactor;
    uint64_t dead_wood;  /* The option. */
    bool has_pause_goal; /* Full collections keep no target, so only one that was given counts. */
} lull_generations;

/* Rows for the option table of such a collector. */
#define LULL_GENERATIONS_OPTIONS                                                                   \
    LULL_YOUNG_OPTIONS(lull_generations, "15"), LULL_GUARANTEE_OPTION(lull_generations),           \
        LULL_MARKER_OPTIONS(lull_generations),                                                     \
        LULL_ROW("dead-wood", LULL_OPTION_PERCENT, offsetof(lull_generations, dead_wood), "12", 0, \
                 50,                                                                               \
                 "The share of the garbage that a compaction may leave, in order to move less")

#define LULL_GENERATIONS_HOTSPOT_DEFAULTS LULL_YOUNG_HOTSPOT_DEFAULTS " new-ratio=2 dead-wood=5"

/* Members of its descriptor. */
#define LULL_GENERATIONS_HOOKS                                                                     \
    .pause_kinds = "young full", .phases = "prepare copy release mark compact",                    \
    .reclaims_within = 1, .refill_thread = lull_young_refill_thread,                               \
    .admit_large = lull_young_admit_large, .adopt_large = lull_young_adopt_large,                  \
    .declare_invariants = lull_generations_declare

/* `remembered` has the old slots that may refer to young objects at the start of each pause. A full
 * collection takes `old_workers`; a young one takes as many as pay. */
bool lull_generations_init(lull_heap *heap, lull_queue *remembered, unsigned old_workers);

void lull_generations_collect(lull_pause *pause, lull_collection collection);
void lull_generations_declare(lull_verifier *verifier);

/* What a young collection may be given. */
size_t lull_generations_work_budget(const lull_generations *gc);

/* Each collection ends with this. */
void lull_generations_resize(lull_generations *gc);

#endif
