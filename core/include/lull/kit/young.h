/* A young generation: eden and a survivor space, each a set of blocks, sized before each round of
 * allocation: from the pause target, or as a fixed generation. */
#ifndef LULL_KIT_YOUNG_H
#define LULL_KIT_YOUNG_H

#include <lull/kit/bump.h>
#include <lull/kit/evacuator.h>

typedef struct lull_young_settings {
    uint64_t bytes, min_bytes, max_bytes, min_share, new_ratio, survivor_ratio, cache_eden;
    uint64_t target_survivor, early_tenuring, pretenure_bytes, guarantee, log_ages;
    uint64_t in_place, stress_in_place, break_chains, sizing;
} lull_young_settings;

/* What is known of dead old objects that keep young ones alive. */
typedef struct lull_nepotism {
    bool has_long_chains; /* Few remembered slots led to most of eden. */
    bool is_breaking, broke_last;
    size_t live_before;                          /* As found before the last marking. */
    uint64_t promoted_at_start, promoted_before; /* Of the last two markings. */
    unsigned wait, markings_since_try;
    uint64_t markings; /* That tried to break a chain. */
} lull_nepotism;

typedef struct lull_young {
    lull_heap *heap;
    uint64_t fixed_eden_bytes, max_age; /* The options. */
    lull_young_settings settings;
    size_t eden_cap; /* The collector may lower it. */
    lull_task *loop;

    uint64_t round; /* Counts up each time that eden starts over. */

    LULL_CACHE_ALIGNED lull_lock lock;
    lull_block_list blocks;
    lull_span open;          /* The rest of eden's newest block. */
    size_t eden_used;        /* With large objects, young or old. */
    size_t older_eden_bytes; /* Of those, above the evacuator's `eden_middle`. */
    size_t held;             /* Bytes in `blocks`. */
    size_t born_old;         /* Large objects since the last collection. */
    size_t unfilled;         /* Of the blocks of those that were born young. */

    LULL_CACHE_ALIGNED size_t eden_budget;
    size_t survivor_budget, survivor_bytes;
    size_t wanted_bytes;    /* What eden would be with memory to spare. */
    double promotion_ratio; /* Bytes that became old for each byte of eden, last time. */
    lull_bump_space pretenured;
    bool just_compacted;
    unsigned in_place_left; /* Collections that may promote eden in place. */
    unsigned in_place_streak;
    uint64_t last_pause_ns;

    lull_padded_mean promotions;
    lull_predictor predictor;
    lull_tenuring tenuring;
    lull_eden_growth growth;
    lull_young_sizing_input news; /* For the policy, of the last collection. */
    bool has_news;
    lull_young_sizes chosen;
    lull_nepotism nepotism;
    lull_evacuator evacuator;
    uint64_t copied_bytes, promoted_bytes, promoted_by[LULL_PROMOTIONS], pretenured_bytes, failures;
    lull_node_spans other_homes; /* Beside `open`. */
} lull_young;

/* Rows for the option table of `owner`, a struct whose member `young` is a lull_young. */
#define LULL_EDEN_OPTIONS(owner)                                                                   \
    LULL_ROW("eden", LULL_OPTION_SIZE, offsetof(owner, young.fixed_eden_bytes), "auto",            \
             4 * LULL_KIB, LULL_TIB,                                                               \
             "Allocation between young collections. Auto: from the pause target"),                 \
        LULL_ROW("young", LULL_OPTION_SIZE, offsetof(owner, young.settings.bytes), "auto",         \
                 16 * LULL_KIB, LULL_TIB,                                                          \
                 "Fix the size of eden and two survivor spaces together"),                         \
        LULL_ROW("new-ratio", LULL_OPTION_COUNT, offsetof(owner, young.settings.new_ratio),        \
                 "auto", 1, 1000, "Fix the old generation at this many times the young one"),      \
        LULL_ROW("min-young", LULL_OPTION_SIZE, offsetof(owner, young.settings.min_bytes), "auto", \
                 16 * LULL_KIB, LULL_TIB, "The least that the young generation is sized to"),      \
        LULL_ROW("max-young", LULL_OPTION_SIZE, offsetof(owner, young.settings.max_bytes), "auto", \
                 16 * LULL_KIB, LULL_TIB, "The most that it is sized to"),                         \
        LULL_ROW("min-young-share", LULL_OPTION_PERCENT,                                           \
                 offsetof(owner, young.settings.min_share), "0", 0, 50,                            \
                 "The least, as a share of the heap, without min-young"),                          \
        LULL_ROW("cache-eden", LULL_OPTION_FLAG, offsetof(owner, young.settings.cache_eden), "on", \
                 0, 1, "Keep eden within the cache unless a larger one lets more die"),            \
        LULL_ROW("pretenure", LULL_OPTION_SIZE, offsetof(owner, young.settings.pretenure_bytes),   \
                 "0", 0, LULL_TIB, "Objects of this size or more are born old; 0 for none"),       \
        LULL_POLICY_OPTION("young-sizing", offsetof(owner, young.settings.sizing),                 \
                           "The policy for eden's size, the survivors' and their age", "built-in", \
                           NULL)

/* The same with those for ageing. Without them, every survivor is promoted at once. */
#define LULL_YOUNG_OPTIONS(owner, default_max_age)                                                 \
    LULL_EDEN_OPTIONS(owner),                                                                      \
        LULL_ROW("survivor-ratio", LULL_OPTION_COUNT,                                              \
                 offsetof(owner, young.settings.survivor_ratio), "auto", 1, 1000000,               \
                 "Eden over one survivor space. Auto: from the pause target, or 8 if fixed"),      \
        LULL_ROW("max-age", LULL_OPTION_COUNT, offsetof(owner, young.max_age), default_max_age, 0, \
                 LULL_MAX_AGE,                                                                     \
                 "Young collections that an object may survive before it is promoted"),            \
        LULL_ROW("target-survivor", LULL_OPTION_PERCENT,                                           \
                 offsetof(owner, young.settings.target_survivor), "50", 1, 100,                    \
                 "Promote sooner when the survivor space is fuller than this"),                    \
        LULL_ROW("early-tenuring", LULL_OPTION_FLAG,                                               \
                 offsetof(owner, young.settings.early_tenuring), "on", 0, 1,                       \
                 "Promote straight from eden while survivors keep surviving"),                     \
        LULL_ROW("log-ages", LULL_OPTION_FLAG, offsetof(owner, young.settings.log_ages), "off", 0, \
                 1, "Record the age table and the promotions of each young collection")

/* One more, for a collector that asks lull_young_is_guaranteed. */
#define LULL_GUARANTEE_OPTION(owner)                                                               \
    LULL_ROW("promotion-guarantee", LULL_OPTION_FLAG, offsetof(owner, young.settings.guarantee),   \
             "on", 0, 1, "Collect fully at once if the promotion is unlikely to fit")

/* And two for a collector with cycles, which can get back what is promoted dead. */
#define LULL_IN_PLACE_OPTIONS(owner)                                                               \
    LULL_ROW("promote-in-place", LULL_OPTION_FLAG, offsetof(owner, young.settings.in_place), "on", \
             0, 1, "Make eden old without copying it, while nearly all of it survives"),           \
        LULL_ROW("stress-in-place", LULL_OPTION_COUNT,                                             \
                 offsetof(owner, young.settings.stress_in_place), "0", 0, 1000000000,              \
                 "Promote eden in place N times after each copying collection, whatever survives")

/* And one for a collector that sets `may_break_chains`. */
#define LULL_CHAIN_OPTION(owner)                                                                   \
    LULL_ROW("break-chains", LULL_OPTION_FLAG, offsetof(owner, young.settings.break_chains),       \
             "auto", 0, 1,                                                                         \
             "Let every other cycle stop dead old objects from promoting young ones. Auto: if "    \
             "they seem to")

/* Turns off what lull adds to HotSpot's rules. */
#define LULL_YOUNG_HOTSPOT_DEFAULTS "cache-eden=off early-tenuring=off survivor-ratio=8"

/* `loop` is the collector's instance of lull_evacuate_loop. */
bool lull_young_init(lull_young *young, lull_heap *heap, lull_task *loop, lull_queue *remembered,
                     lull_queue *inbox);

/* The descriptor's hooks of the same names. A large object without references is born young,
 * so that it can die young; any other is born old. With the second, threads that allocate much
 * get whole blocks, and so seldom meet. */
lull_span lull_young_refill(lull_heap *heap, size_t min_bytes, size_t max_bytes);
lull_span lull_young_refill_thread(lull_thread *thread, size_t min_bytes, size_t max_bytes);
bool lull_young_admit_large(lull_heap *heap, size_t bytes);
void lull_young_adopt_large(lull_heap *heap, lull_ref object);

typedef struct lull_young_request {
    bool promote_all; /* Leave the young generation empty. */
    unsigned watched_kinds;
    lull_region_job *regions;
    uint32_t region_count;
    size_t region_work; /* As predicted. */
    /* A cycle follows that nobody has asked for, and that ends in lull_cycle_remark. Until then,
     * `promote_all` may be ignored, and references may be traced strongly. */
    bool may_break_chains;
    /* Under incremental update, what is promoted in place is left unmarked, and this is shown each
     * reference that leads to it. Without it, such a collection copies. */
    void (*shade_in_place)(lull_heap *heap, lull_packet **log, lull_ref value);
} lull_young_request;

/* Evacuates, learns from it, and counts the collection as young or mixed. */
lull_evacuation_totals lull_young_collect(lull_young *young, lull_pause *pause,
                                          lull_young_request request);

/* The work that collecting it now would take. In a pause, or on the only mutator. */
size_t lull_young_predict_work(const lull_young *young);

/* Sets the budgets of eden, survivors and remembered slots so that the next collection takes
 * `work`. Eden stays within `max_bytes`, unless its size is fixed. In a pause. */
void lull_young_resize(lull_young *young, size_t work, size_t max_bytes);

/* The same from the pause target, for survivors that are promoted into holes. Those are no use to
 * eden, so the second says how much to hold back for it in whole blocks. */
void lull_young_resize_over_holes(lull_young *young);
size_t lull_young_eden_reserve(const lull_young *young);

/* A compaction leaves nothing young, and calls this. */
void lull_young_forget(lull_young *young);

/* The free blocks and the young ones; and how much of eden, as it is now, is likely to be promoted.
 * Any running thread may ask. */
size_t lull_young_room(const lull_young *young);
size_t lull_young_pending_bytes(const lull_young *young);

/* The size of the whole young generation if it is fixed, and otherwise 0. */
size_t lull_young_fixed_bytes(const lull_young *young);

/* The promotion guarantee: whether the old generation has room for all that is young, or for the
 * padded mean of the last promotions. In a pause. */
bool lull_young_is_guaranteed(const lull_young *young);

/* Below this much room, young collections come so often that a full one is better. */
size_t lull_young_min_room(const lull_young *young);

#endif
