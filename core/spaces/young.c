/* Collecting the young generation, learning from it, and sizing the next one. */
#include <lull/kit/cycle.h>
#include <lull/kit/young.h>
#include <string.h>

/* A helper must have more work than it takes to wake it: 512 KiB at the default step-size. It
 * follows that option so that a small heap can test parallel evacuation. */
#define WORK_PER_WORKER_AND_STEP 256

bool lull_young_init(lull_young *young, lull_heap *heap, lull_task *loop, lull_queue *remembered,
                     lull_queue *inbox) {
    young->heap = heap;
    young->loop = loop;
    heap->young = young;
    young->promotion_ratio = 1;
    young->tenuring.age = (unsigned)young->max_age;
    return lull_evacuator_init(&young->evacuator, heap, remembered, inbox) &&
           lull_counter_publish(heap, "young_copied_bytes", &young->copied_bytes) &&
           lull_counter_publish(heap, "promoted_bytes", &young->promoted_bytes) &&
           lull_counter_publish(heap, "evacuation_failures", &young->failures);
}

size_t lull_young_predict_work(const lull_young *young) {
    return lull_predict_eden_work(&young->predictor, young->eden_used) + young->survivor_bytes;
}

/* Compares eden's two halves as if they were of one size. */
static void learn_growth(lull_young *young, const lull_evacuation_totals *totals) {
    size_t older = young->older_eden_bytes, newer = young->eden_used - older;
    if (!older || newer <= older / 2) return;
    double older_survivors = (double)totals->from_older_eden * (double)newer / (double)older;
    size_t newer_survivors = lull_minus(totals->from_eden - totals->large, totals->from_older_eden);
    lull_eden_growth_learn(&young->growth, young->eden_used, (size_t)older_survivors,
                           newer_survivors);
}

static void learn(lull_young *young, const lull_pause *pause, lull_evacuation_totals *totals) {
    const lull_pause_details *details = &pause->event.pause;
    uint64_t fixed_ns = details->safepoint_ns;
    for (uint32_t i = 0; i < details->phase_count; i++)
        if (strcmp(details->phases[i].name, "verify") != 0) fixed_ns += details->phases[i].ns;
    lull_predictor_learn(
        &young->predictor,
        &(lull_evacuation_sample){
            .eden_bytes = young->eden_used,
            .eden_work = totals->from_eden - totals->large + totals->logged_slots * LULL_SLOT_WORK,
            .survivor_work = totals->survival.survived_again,
            .old_work = totals->from_old + totals->region_slots * LULL_SLOT_WORK,
            .copy_ns = totals->copy_ns,
            .fixed_ns = fixed_ns - totals->copy_ns});
    learn_growth(young, totals);
    totals->survival.survivors_before = young->survivor_bytes;
    lull_tenuring_update(&young->tenuring, &totals->survival, young->survivor_budget,
                         (unsigned)young->max_age);
}

static void start_over(lull_young *young, const lull_survival_sample *survivors) {
    young->open = (lull_span){0};
    young->eden_used = young->older_eden_bytes = young->born_old = young->survivor_bytes = 0;
    young->held = (size_t)young->blocks.count << young->heap->blocks.shift;
    for (unsigned age = 0; age <= LULL_MAX_AGE; age++)
        young->survivor_bytes += survivors->bytes_by_age[age];
}

lull_evacuation_totals lull_young_collect(lull_young *young, lull_pause *pause,
                                          lull_young_request request) {
    lull_heap *heap = young->heap;
    lull_evacuator *evacuator = &young->evacuator;
    bool mixed = request.region_count;
    size_t work = lull_young_predict_work(young) + request.region_work;
    evacuator->tenuring_age = request.promote_all ? 0 : young->tenuring.age;
    evacuator->survivor_block_limit = lull_blocks_for(&heap->blocks, young->survivor_budget);
    evacuator->watched_kinds = request.watched_kinds;
    evacuator->regions = request.regions;
    evacuator->region_count = request.region_count;
    pause->event.kind = mixed ? "mixed" : "young";
    pause->event.pause.predicted_ns = lull_predict_pause_ns(&young->predictor, work, mixed);

    unsigned workers = (unsigned)lull_clamp(
        work / WORK_PER_WORKER_AND_STEP / heap->settings.step_size, 1, heap->settings.workers);
    lull_evacuation_totals totals =
        lull_evacuate(evacuator, pause, &young->blocks, young->loop, workers);
    lull_pause_phase(pause, "release");

    learn(young, pause, &totals);
    size_t promoted = lull_minus(totals.promoted, totals.from_old);
    if (young->eden_used > young->born_old)
        young->promotion_ratio = (double)promoted / (double)(young->eden_used - young->born_old);
    if (heap->cycle) lull_cycle_learn_growth(heap->cycle, promoted + young->born_old);
    start_over(young, &totals.survival);

    LULL_ADD(young->copied_bytes, totals.from_eden - totals.large + totals.survival.survived_again);
    LULL_ADD(young->promoted_bytes, promoted);
    LULL_ADD(young->failures, totals.failed > 0);
    LULL_ADD(*(mixed ? &heap->stats.collections.mixed : &heap->stats.collections.young), 1);
    return totals;
}

void lull_young_resize(lull_young *young, size_t work, size_t max_bytes) {
    const lull_blocks *blocks = &young->heap->blocks;
    size_t eden = young->fixed_eden_bytes;
    if (eden == LULL_AUTO) {
        const lull_heap *heap = young->heap;
        unsigned running = (unsigned)lull_min(heap->world.mutators, heap->cores);
        size_t most =
            lull_min(lull_eden_growth_limit(&young->growth, running), blocks->capacity / 8);
        size_t for_eden = lull_max(lull_minus(work, young->survivor_bytes), work / 4);
        young->wanted_bytes = lull_clamp(lull_eden_for_work(&young->predictor, for_eden),
                                         lull_min(32 * LULL_KIB, blocks->size), most);
        eden = lull_min(young->wanted_bytes, max_bytes);
    } else {
        young->wanted_bytes = lull_min(eden, blocks->capacity / 3);
    }
    young->eden_budget = eden;
    young->survivor_budget = lull_min(work / 4, eden / 4);
    lull_queue *remembered = young->evacuator.remembered;
    remembered->budget =
        remembered->length +
        lull_clamp(work / 2 / LULL_SLOT_WORK / LULL_PACKET_ITEMS, 8, remembered->limit / 4);
}

void lull_young_forget(lull_young *young) {
    young->blocks = (lull_block_list){0};
    start_over(young, &(lull_survival_sample){0});
    lull_evacuator_retire_spans(&young->evacuator);
}

size_t lull_young_room(const lull_young *young) {
    const lull_blocks *blocks = &young->heap->blocks;
    return lull_min(lull_free_bytes(blocks) + LULL_GET(young->held), blocks->capacity);
}

size_t lull_young_pending_bytes(const lull_young *young) {
    size_t used = lull_minus(LULL_GET(young->eden_used), LULL_GET(young->born_old));
    return lull_min((size_t)((double)used * young->promotion_ratio), used);
}

size_t lull_young_min_room(const lull_young *young) {
    const lull_blocks *blocks = &young->heap->blocks;
    return lull_max(blocks->capacity / 100, 2 * blocks->size);
}
