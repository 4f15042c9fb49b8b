/* The evacuator: copies what is live out of the collection set, whose blocks are condemned, in a
 * pause, with work stealing.
 *
 * It starts from the roots that changed, the remembered slots, and each old block's remembered set.
 * An object that is pinned or large, or that finds no room, is self-forwarded: it stays, and its
 * block becomes old. So an evacuation always leaves a sound heap. Only a large object that fits in
 * the survivor space stays young.
 *
 * A collector makes its own copy of the loop with <lull/kit/evacuate_loop.h>. */
#ifndef LULL_KIT_EVACUATOR_H
#define LULL_KIT_EVACUATOR_H

#include <lull/kit/heap.h>
#include <lull/kit/policy.h>
#include <lull/kit/work.h>

/* An old block to evacuate beside the young ones. */
typedef struct lull_region_job {
    uint32_t block;
    lull_packet *remembered;
    uint64_t ns; /* Out: scanning `remembered`, and copying all that was first reached that way. */
    bool claimed;
} lull_region_job;

typedef struct lull_evacuation_totals {
    uint64_t copy_ns;
    size_t from_eden, from_old; /* Bytes that survived, copied or kept. */
    size_t from_older_eden;     /* Of those from eden, at or above `eden_middle`. */
    size_t large;               /* Of those from eden, in large objects. */
    size_t promoted;            /* Bytes of old memory that were filled, or became old in place. */
    size_t large_again;         /* Of those that survived again, in large objects. */
    size_t by_age[LULL_MAX_AGE + 1]; /* All young survivors, by the age that they had. */
    size_t kept;                     /* Of those, what had to become old in place. */
    size_t old_freed;
    size_t logged_slots, region_slots, roots;
    size_t failed; /* Bytes that were kept for lack of room. */
    lull_survival_sample survival;
} lull_evacuation_totals;

/* Free memory between the objects of a pinned block that has stayed young. */
typedef struct lull_gap {
    struct lull_gap *next;
    char *limit;
} lull_gap;

/* One worker's state. It copies into two promotion-local allocation buffers, or PLABs, of which the
 * old one lasts from pause to pause. */
typedef struct lull_copier {
    LULL_CACHE_ALIGNED struct lull_evacuator *evacuator;
    unsigned worker;
    bool survivor_space_full;
    lull_span survivor_plab, old_plab;
    char *old_start; /* What lies from here to the cursor has yet to be counted and marked. */
    lull_packet *remembered_log, *marker_log;
    lull_packet *vectors; /* The weak vectors that it has copied, each followed by NULL. */
    lull_evacuation_totals totals;
    lull_stack stack;
    struct lull_copier_nodes *nodes; /* NULL on one node. */
} lull_copier;

typedef struct lull_evacuator {
    lull_work work;
    lull_heap *heap;
    lull_copier *copiers;
    struct lull_evacuator_nodes *nodes; /* NULL on one node. */
    lull_queue *remembered;             /* Old slots that may refer to young objects. */
    lull_queue *inbox;                  /* A marker's, for lull_copier_shade. */

    /* Set these before each evacuation. */
    unsigned tenuring_age;
    uint32_t survivor_block_limit;
    uint32_t pinned_block_limit; /* So many may stay young, for eden to use their gaps. */
    uintptr_t eden_middle;       /* Eden grows downward, so its older half lies above this. */
    unsigned watched_kinds;      /* References into such blocks go to the `watched` hook. */
    bool defers_suspects;        /* What only unmarked holders lead to is promoted unmarked. */
    lull_region_job *regions;
    uint32_t region_count;

    uint64_t evacuations;
    bool parallel, whole_heap, traces_suspects;
    lull_packet *kept_suspects;
    uint32_t *collection_set, condemned_count;
    lull_pile logged[LULL_MAX_STRIPES]; /* What `remembered` held, a pile for each stripe. */
    lull_pile weakly_held; /* Slots of weak vectors that are now to be traced like any other. */
    LULL_CACHE_ALIGNED lull_lock lock;
    lull_block_list survivors;
    uint32_t survivor_blocks, pinned_blocks;
    struct lull_gap *gaps;
    LULL_CACHE_ALIGNED lull_link *next_thread;
    uint32_t next_region;
} lull_evacuator;

bool lull_evacuator_init(lull_evacuator *evacuator, lull_heap *heap, lull_queue *remembered,
                         lull_queue *inbox);

/* Evacuates every block, with all of the heap's workers, and counts that as a full collection. If
 * the heap has a marker, references are processed. */
lull_evacuation_totals lull_evacuate_heap(lull_evacuator *evacuator, lull_pause *pause,
                                          lull_task *loop);

/* Abandons the workers' old spans, so that nothing more is promoted into their blocks. */
void lull_evacuator_retire_spans(lull_evacuator *evacuator);
void lull_evacuator_drop_spans(lull_evacuator *evacuator); /* The same, but the open pack stays. */

/* Returns old memory for at least `bytes`, or an empty span. `rest` is the hook's to reuse. */
typedef lull_span lull_refill_hook(lull_copier *copier, lull_span rest, size_t bytes);

/* Optional. Sees each reference into a block of a watched kind. `slot` is NULL if no remembered set
 * could need it: it is in a young object or a root stack. If LULL_BLOCK_CONDEMNED is watched, it
 * sees the references to survivors too, once they are updated. */
typedef void lull_watched_hook(lull_copier *copier, lull_slot *slot, lull_ref value, bool parallel);

/* Greys an object for the marking in progress. */
LULL_INLINE void lull_copier_shade(lull_copier *copier, lull_ref object) {
    lull_log_append(&copier->marker_log, copier->evacuator->inbox, object);
}

#endif
