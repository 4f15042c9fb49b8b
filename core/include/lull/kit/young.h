/* A young generation: eden and a survivor space, each a set of blocks, sized from the pause target
 * before each round of allocation. */
#ifndef LULL_KIT_YOUNG_H
#define LULL_KIT_YOUNG_H

#include <lull/kit/evacuator.h>

typedef struct lull_young {
    lull_heap *heap;
    uint64_t fixed_eden_bytes, max_age; /* The options. */
    lull_task *loop;

    lull_lock lock;
    lull_block_list blocks;
    lull_span open;          /* The rest of eden's newest block. */
    size_t eden_used;        /* With large objects, young or old. */
    size_t older_eden_bytes; /* Of those, above the evacuator's `eden_middle`. */
    size_t held;             /* Bytes in `blocks`. */
    size_t born_old;         /* Large objects since the last collection. */

    size_t eden_budget, survivor_budget, survivor_bytes;
    size_t wanted_bytes;    /* What eden would be with memory to spare. */
    double promotion_ratio; /* Bytes that became old for each byte of eden, last time. */
    lull_predictor predictor;
    lull_tenuring tenuring;
    lull_eden_growth growth;
    lull_evacuator evacuator;
    uint64_t copied_bytes, promoted_bytes, failures;
} lull_young;

/* Rows for the option table of `owner`, a struct whose member `young` is a lull_young. */
#define LULL_YOUNG_OPTIONS(owner, default_max_age)                                                 \
    LULL_ROW("eden", LULL_OPTION_SIZE, offsetof(owner, young.fixed_eden_bytes), "auto",            \
             4 * LULL_KIB, LULL_TIB,                                                               \
             "Allocation between young collections. Auto: from the pause target"),                 \
        LULL_ROW("max-age", LULL_OPTION_COUNT, offsetof(owner, young.max_age), default_max_age, 0, \
                 LULL_MAX_AGE,                                                                     \
                 "Young collections that an object may survive before it is promoted")

/* `loop` is the collector's instance of lull_evacuate_loop. */
bool lull_young_init(lull_young *young, lull_heap *heap, lull_task *loop, lull_queue *remembered,
                     lull_queue *inbox);

/* The descriptor's hooks of the same names. A large object without references is born young,
 * so that it can die young; any other is born old. */
lull_span lull_young_refill(lull_heap *heap, size_t min_bytes, size_t max_bytes);
bool lull_young_admit_large(lull_heap *heap, size_t bytes);
void lull_young_adopt_large(lull_heap *heap, lull_ref object);

typedef struct lull_young_request {
    bool promote_all; /* Leave the young generation empty. */
    unsigned watched_kinds;
    lull_region_job *regions;
    uint32_t region_count;
    size_t region_work; /* As predicted. */
} lull_young_request;

/* Evacuates, learns from it, and counts the collection as young or mixed. */
lull_evacuation_totals lull_young_collect(lull_young *young, lull_pause *pause,
                                          lull_young_request request);

/* The work that collecting it now would take. In a pause. */
size_t lull_young_predict_work(const lull_young *young);

/* Sets the budgets of eden, survivors and remembered slots so that the next collection takes
 * `work`. Eden stays within `max_bytes`, unless its size is fixed. In a pause. */
void lull_young_resize(lull_young *young, size_t work, size_t max_bytes);

/* After a compaction, which leaves nothing young. */
void lull_young_forget(lull_young *young);

/* The free blocks and the young ones; and how much of eden, as it is now, is likely to be promoted.
 * Any running thread may ask. */
size_t lull_young_room(const lull_young *young);
size_t lull_young_pending_bytes(const lull_young *young);

/* Below this much room, young collections come so often that a full one is better. */
size_t lull_young_min_room(const lull_young *young);

#endif
