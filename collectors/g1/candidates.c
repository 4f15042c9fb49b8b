/* Which old regions to evacuate, and in what order. */
#include "g1.h"
#include <math.h>
#include <stdlib.h>

/* The work of condemning and freeing a region, whatever is in it. */
#define REGION_WORK 512

static size_t work_of(const g1 *gc, const g1_candidate *region) {
    size_t work = REGION_WORK + region->live_bytes +
                  (size_t)LULL_GET(gc->remsets.sets[region->block].slots) * LULL_SLOT_WORK;
    return lull_priced_work(&gc->young.heap->blocks, region->block, work);
}

static size_t garbage_in(const g1 *gc, const g1_candidate *region) {
    return gc->young.heap->blocks.size - region->live_bytes;
}

/* Bytes reclaimed for each unit of work, and so of predicted time. */
static double value_of(const g1 *gc, const g1_candidate *region) {
    return (double)garbage_in(gc, region) / (double)work_of(gc, region);
}

static double rank_of(const g1 *gc, const g1_candidate *region, uint64_t now) {
    const lull_heap *heap = gc->young.heap;
    return lull_rank_region(heap,
                            &(lull_region_input){region->live_bytes, garbage_in(gc, region),
                                                 LULL_GET(gc->remsets.sets[region->block].slots),
                                                 work_of(gc, region),
                                                 now - heap->blocks.table[region->block].born});
}

static int by_rank(const void *a, const void *b) {
    double first = ((const g1_candidate *)a)->rank, second = ((const g1_candidate *)b)->rank;
    return (first < second) - (first > second);
}

/* Sorts at a safepoint, so that no pause waits for it. Returns false if the cycle was aborted. */
bool lull_g1_rank_candidates(g1 *gc) {
    uint64_t now = LULL_GET(gc->young.heap->blocks.clock);
    for (uint32_t i = 0; i < gc->candidate_count; i++)
        gc->candidates[i].rank = rank_of(gc, &gc->candidates[i], now);
    lull_mutator *leader = &gc->cycle.leader->mutator;
    lull_enter_blocking(leader);
    qsort(gc->candidates, gc->candidate_count, sizeof *gc->candidates, by_rank);
    lull_leave_blocking(leader);
    return lull_cycle_poll(&gc->cycle);
}

/* The last candidates cost the most for the least, and will be cheaper after another cycle. */
void lull_g1_trim_candidates(g1 *gc) {
    size_t garbage = 0;
    for (uint32_t i = 0; i < gc->candidate_count; i++)
        garbage += garbage_in(gc, &gc->candidates[i]);
    /* Next to what is free anyway, too little would not pay for the rebuild. */
    if (garbage < lull_young_room(&gc->young) / 400 * gc->waste) gc->candidate_count = 0;
    for (size_t spared = garbage / 100 * gc->waste; gc->candidate_count; gc->candidate_count--) {
        size_t last = garbage_in(gc, &gc->candidates[gc->candidate_count - 1]);
        if (last > spared) break;
        spared -= last;
    }
}

void lull_g1_drop_candidates(g1 *gc) {
    for (; gc->mixing && gc->next_candidate < gc->candidate_count; gc->next_candidate++)
        lull_remsets_untrack(&gc->remsets, gc->candidates[gc->next_candidate].block);
    gc->mixing = gc->sets_complete = false;
}

/* Always one region, if there is room for it, so that mixing comes to an end. */
void lull_g1_choose_regions(g1 *gc, lull_young_request *request) {
    const lull_heap *heap = gc->young.heap;
    const lull_blocks *blocks = &heap->blocks;
    const lull_predictor *predictor = &gc->young.predictor;
    size_t young_work = lull_young_predict_work(&gc->young);
    size_t budget =
        lull_minus(lull_work_budget(predictor, heap->settings.pause_target_ns, true), young_work);
    size_t room = lull_minus(lull_free_bytes(blocks), lull_min(young_work, gc->young.held));
    request->regions = gc->jobs;
    for (; gc->next_candidate < gc->candidate_count; gc->next_candidate++) {
        const g1_candidate *region = &gc->candidates[gc->next_candidate];
        if (blocks->table[region->block].pins) lull_remsets_untrack(&gc->remsets, region->block);
        if (!(lull_kind_of(blocks, region->block) & LULL_BLOCK_TRACKED)) continue;
        size_t work = work_of(gc, region), needed = region->live_bytes + region->live_bytes / 8;
        if (needed > room || (request->region_count && request->region_work + work > budget)) break;
        room -= needed;
        request->region_work += work;
        gc->predictions[request->region_count] = (lull_region_details){
            region->block, region->live_bytes, garbage_in(gc, region),
            gc->remsets.sets[region->block].slots, lull_predict_work_ns(predictor, work, true)};
        gc->jobs[request->region_count++] =
            (lull_region_job){region->block, lull_remsets_take(&gc->remsets, region->block)};
    }
}

/* The workers' times add up to several times the pause's, whereas a prediction is of the pause. */
void lull_g1_log_choices(const g1 *gc, const lull_pause *pause, uint32_t count) {
    if (!gc->log_choices && !pause->heap->settings.map_heap) return;
    for (uint32_t i = 0; i < count; i++)
        lull_event_record(pause->heap, &(lull_event){LULL_EVENT_REGION, pause->leader->id, "region",
                                                     NULL, pause->event.start_ns,
                                                     gc->jobs[i].ns / pause->event.pause.workers,
                                                     .region = gc->predictions[i]});
}

/* Eden's share of a mixed pause: small enough that the rest reclaims twice what it can promote. */
double lull_g1_eden_share(const g1 *gc) {
    double value = value_of(gc, &gc->candidates[gc->next_candidate]);
    return fmin(fmax(value / (2 + value), 1.0 / 16), 0.5);
}
