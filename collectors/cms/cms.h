/* Concurrent mark-sweep. A copying young generation promotes into free lists. The old generation is
 * collected in cycles, while young collections go on:
 *
 * 1. Initial mark (pause). A young collection promotes everything; the roots are greyed; the card
 *    barrier goes on.
 * 2. Mark (concurrent). Whatever is promoted is marked, and the young collection that scans it
 * greys the old objects that it refers to. It does the same for survivors and for changed roots.
 * 3. Preclean (concurrent). Dirty cards are cleaned, round after round, until few are left.
 * 4. Remark (pause). A young collection promotes everything; the last cards are cleaned and marking
 *    ends. The free lists are dropped, so nothing is promoted into memory that is yet to be swept.
 * 5. Sweep (concurrent). Unmarked memory becomes holes and free blocks, and the marks are cleared.
 *
 * The invariant is incremental update: a marked object refers to an unmarked old one only through a
 * dirty card, or if that one is grey. At step 4 there are no young objects, no dirty cards and no
 * grey objects, and every root has been seen, so whatever is unmarked is unreachable.
 *
 * A remembered slot never outlives its object: step 4 empties the log, and from then on only
 * objects that step 5 will keep can be stored to.
 *
 * A cycle that breaks a chain of nepotism keeps survivors; spaces/nepotism.c says how. */
#ifndef LULL_CMS_H
#define LULL_CMS_H

#include <lull/kit/barriers.h>
#include <lull/kit/compactor.h>
#include <lull/kit/cycle.h>
#include <lull/kit/free_lists.h>
#include <lull/kit/packs.h>
#include <lull/kit/young.h>

#pragma GCC visibility push(hidden)

typedef struct cms {
    lull_young young;
    lull_free_lists old;
    lull_marker marker;
    lull_cycle cycle;
    lull_barriers barriers;
    lull_compactor compactor;

    bool marking;
    bool took_from_eden; /* Promotion has had to use blocks that the young generation needs. */
    size_t held_back; /* Of the headroom, since promotion has met holes that were all too small. */
    uint64_t concurrent_mode_failures;
} cms;

/* pauses.c */
void lull_cms_evacuate(void *evacuator, unsigned worker);
void lull_cms_collect(lull_pause *pause, lull_collection collection);
void lull_cms_collect_for_remark(lull_pause *pause);
lull_occupancy lull_cms_occupancy(const lull_heap *heap);

/* cycle.c */
void lull_cms_set_marking(lull_heap *heap, bool marking);
bool lull_cms_run_cycle(lull_heap *heap);

#pragma GCC visibility pop

#endif
