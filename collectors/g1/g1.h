/* Garbage-first. The heap's blocks are its regions. Every pause evacuates the young ones, and a
 * cycle finds the old ones that are worth evacuating with them:
 *
 * 1. Initial mark (pause). A young collection promotes everything; the roots are greyed; the
 *    snapshot-at-the-beginning (SATB) barrier goes on.
 * 2. Mark (concurrent). Young collections go on, and mark what they promote.
 * 3. Remark (pause). The last SATB logs are drained, and the barrier goes off.
 * 4. Reclaim (concurrent). Empty regions are freed. Of the rest, candidates are picked and tracked;
 *    after a handshake, every store into one is logged.
 * 5. Rebuild (concurrent). The marked objects and the root tables are scanned for references into
 *    the candidates.
 * 6. Cleanup (pause). The remembered sets are now complete, and promotion stops marking.
 * 7. Clear (concurrent). The marks are cleared, and the candidates ranked.
 * 8. Mixed collections each add the best candidates that fit the pause target to the collection
 *    set.
 *
 * The invariant is the snapshot at the beginning: all that was reachable at step 1 gets marked, and
 * all that is newer is young or marked. From step 6, each reference into a candidate from an old
 * object in another region is in the candidate's set or in the log: step 5 found those that were
 * there at the handshake, the barrier logs later stores, and evacuation adds those that it moves.
 */
#ifndef LULL_G1_H
#define LULL_G1_H

#include <lull/kit/barriers.h>
#include <lull/kit/compactor.h>
#include <lull/kit/cycle.h>
#include <lull/kit/packs.h>
#include <lull/kit/remsets.h>
#include <lull/kit/sweep.h>
#include <lull/kit/young.h>

#pragma GCC visibility push(hidden)

typedef struct g1_candidate {
    double rank; /* The highest goes first. */
    uint32_t block, live_bytes;
} g1_candidate;

typedef struct g1 {
    lull_young young;
    lull_marker marker;
    lull_cycle cycle;
    lull_barriers barriers;
    lull_compactor compactor;
    lull_remsets remsets;
    lull_sweep sweep;
    lull_slot_scan rebuild;
    lull_cursor cursor; /* Of the clearing. */

    uint64_t choice, live_threshold, waste, log_choices; /* The options. */

    /* Only the cycle touches the candidates until it sets `mixing`, and only pauses afterwards. */
    g1_candidate *candidates;
    uint32_t candidate_count, next_candidate;
    bool sets_complete, mixing;
    size_t room_before_mixing;

    lull_region_job *jobs;
    lull_region_details *predictions; /* One for each job. */
    uint64_t old_copied_bytes, old_reclaimed_bytes;
} g1;

/* pauses.c */
void lull_g1_evacuate(void *evacuator, unsigned worker);
void lull_g1_collect(lull_pause *pause, lull_collection collection);
void lull_g1_resize(g1 *gc);
lull_occupancy lull_g1_occupancy(const lull_heap *heap);

/* cycle.c */
void lull_g1_set_marking(lull_heap *heap, bool marking);
bool lull_g1_run_cycle(lull_heap *heap);

/* candidates.c */
bool lull_g1_rank_candidates(g1 *gc);
void lull_g1_trim_candidates(g1 *gc);
void lull_g1_drop_candidates(g1 *gc);
void lull_g1_choose_regions(g1 *gc, lull_young_request *request);
void lull_g1_log_choices(const g1 *gc, const lull_pause *pause, uint32_t count);
double lull_g1_eden_share(const g1 *gc);

#pragma GCC visibility pop

#endif
