/* Shenandoah: compaction beside the mutators. The heap's blocks are its regions.
 *
 * 1. Init mark (pause). The stacks are greyed, the snapshot barrier goes on, and new objects are
 *    black.
 * 2. Mark (concurrent), and remark (pause).
 * 3. Reclaim (concurrent). Empty regions are freed, and the collection set is chosen.
 * 4. Init evacuation (pause). The load barrier goes on, and the stacks' referents are copied.
 * 5. Evacuate (concurrent). A mutator that loads a condemned reference first copies the object
 *    itself, and heals the slot.
 * 6. Update (concurrent), after a handshake that has marked every copy. All marked objects' slots
 *    are healed.
 * 7. Final update (pause). The barrier goes off.
 * 8. Clean up (concurrent). The collection set is freed, the marks are cleared, and the
 *    holes of pinned regions are listed.
 *
 * From step 4 on a mutator holds only to-space references. So nobody writes to an original, and
 * nothing that is stored or allocated needs step 6. If memory runs out first, the cycle
 * degenerates: the rest of it is done in that pause. */
#ifndef LULL_SHENANDOAH_H
#define LULL_SHENANDOAH_H

#include <lull/kit/barriers.h>
#include <lull/kit/bump.h>
#include <lull/kit/compactor.h>
#include <lull/kit/cycle.h>
#include <lull/kit/pinned_holes.h>
#include <lull/kit/slot_scan.h>

#pragma GCC visibility push(hidden)

typedef enum shenandoah_phase {
    IDLE,
    MARKING,
    RECLAIMING,
    EVACUATING,
    UPDATING,
    CLEANING
} shenandoah_phase;

/* A thread's or a worker's memory to copy into. */
typedef struct gclab {
    LULL_CACHE_ALIGNED lull_span room;
    char *unmarked; /* The copies from here to the cursor have yet to be marked. */
} gclab;

typedef struct shenandoah_region {
    uint32_t block, live_bytes;
} shenandoah_region;

typedef struct shenandoah {
    lull_heap *heap;
    lull_bump_space space, to_space;
    lull_marker marker;
    lull_cycle cycle;
    lull_barriers barriers;
    lull_compactor compactor;
    uint64_t garbage_threshold, immediate_threshold, reserve_percent,
        fails_every; /* The options. */

    shenandoah_phase phase; /* It changes in a pause, or on the leader between two phases. */
    lull_sweep sweep;
    uint64_t freed_before; /* The sweep's count, as this cycle's began. */
    lull_slot_scan update;
    lull_cursor cursor;         /* Of the evacuation or the cleaning. */
    shenandoah_region *regions; /* The candidates, and then the collection set. */
    uint32_t region_count;
    size_t reserve_bytes; /* Of free blocks, which mutators leave for copies. */
    gclab *gclabs;        /* One for each worker. */
    uint64_t refills;     /* Counted if some are to fail. */
    uint64_t copied_bytes, failures, degenerate_cycles;
} shenandoah;

/* cycle.c */
bool lull_shenandoah_run_cycle(lull_heap *heap);
void lull_shenandoah_collect(lull_pause *pause, lull_collection collection);
void lull_shenandoah_keep_reserve(shenandoah *gc);

/* evacuation.c */
bool lull_shenandoah_is_worth_evacuating(const shenandoah *gc);
void lull_shenandoah_choose_regions(shenandoah *gc);
void lull_shenandoah_condemn(shenandoah *gc);
size_t lull_shenandoah_evacuate_step(void *context, unsigned worker, bool alone);
void lull_shenandoah_mark_copies(lull_heap *heap, gclab *lab);
size_t lull_shenandoah_update_step(void *context, unsigned worker, bool alone);
void lull_shenandoah_keep_failed(shenandoah *gc);
lull_ref lull_shenandoah_load(lull_thread *thread, lull_slot *slot);

#pragma GCC visibility pop

#endif
