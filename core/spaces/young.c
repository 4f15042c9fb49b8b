/* Collecting the young generation, and learning from it. */
#include "spaces/in_place.h"
#include "spaces/nepotism.h"
#include "spaces/spaces.h"
#include <lull/kit/remsets.h>
#include <string.h>

/* A helper must have more work than it takes to wake it: 512 KiB at the default step-size. It
 * follows that option so that a small heap can test parallel evacuation. */
#define WORK_PER_WORKER_AND_STEP 256

enum { WORK_PER_ROOT = 4 };

static void forget(void *young) { lull_young_forget(young); }

bool lull_young_init(lull_young *young, lull_heap *heap, lull_task *loop, lull_queue *remembered,
                     lull_queue *inbox) {
    young->heap = heap;
    young->loop = loop;
    heap->young = young;
    heap->world.parks = true;
    young->promotion_ratio = 1;
    if (!young->settings.survivor_ratio) young->settings.survivor_ratio = LULL_AUTO;
    young->max_age = lull_min(young->max_age, LULL_OLDEST_AGE);
    young->eden_cap = SIZE_MAX;
    young->has_news = true;
    young->last_pause_ns = lull_now_ns();
    young->tenuring =
        (lull_tenuring){(unsigned)young->max_age, 0, (unsigned)young->settings.target_survivor,
                        !young->settings.early_tenuring};
    for (lull_promotion reason = 0; reason < LULL_PROMOTIONS; reason++)
        if (!lull_counter_publish(heap, lull_promotion_counter(reason),
                                  &young->promoted_by[reason]))
            return false;
    return lull_evacuator_init(&young->evacuator, heap, remembered, inbox) &&
           lull_space_add(heap, (lull_space){young, .forget = forget}) &&
           lull_counter_publish(heap, "young_copied_bytes", &young->copied_bytes) &&
           lull_counter_publish(heap, "promoted_bytes", &young->promoted_bytes) &&
           lull_counter_publish(heap, "pretenured_bytes", &young->pretenured_bytes) &&
           lull_counter_publish(heap, "evacuation_failures", &young->failures);
}

size_t lull_young_predict_work(const lull_young *young) {
    return lull_predict_eden_work(&young->predictor, LULL_GET(young->eden_used)) +
           young->survivor_bytes;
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
    /* The roots take as long whatever eden's size, so their share counts as fixed. */
    double root_work = (double)(totals->roots * WORK_PER_ROOT);
    size_t other_work = totals->from_eden + totals->survival.survived_again + totals->from_old +
                        (totals->logged_slots + totals->region_slots) * LULL_SLOT_WORK;
    uint64_t copy_ns = totals->copy_ns - (uint64_t)((double)totals->copy_ns * root_work /
                                                    (root_work + (double)other_work + 1));
    lull_predictor_learn(
        &young->predictor,
        &(lull_evacuation_sample){
            .eden_bytes = young->eden_used,
            .eden_work = totals->from_eden - totals->large + totals->logged_slots * LULL_SLOT_WORK,
            .survivor_work = totals->survival.survived_again - totals->large_again,
            .old_work = totals->from_old + totals->region_slots * LULL_SLOT_WORK,
            .copy_ns = copy_ns,
            .fixed_ns = fixed_ns - copy_ns,
            .target_ns = young->heap->settings.pause_target_ns});
    learn_growth(young, totals);
    totals->survival.survivors_before = young->survivor_bytes;
    lull_tenuring_update(&young->tenuring, &totals->survival, young->survivor_budget,
                         (unsigned)young->max_age);
}

static lull_promotion reason_at(const lull_young *young, unsigned age, bool promote_all) {
    if (age >= young->max_age) return LULL_PROMOTED_BY_AGE;
    if (age >= young->tenuring.age)
        return young->tenuring.rest ? LULL_PROMOTED_EARLY : LULL_PROMOTED_BY_DYNAMIC_AGE;
    return promote_all ? LULL_PROMOTED_FOR_MARKING : LULL_PROMOTED_BY_OVERFLOW;
}

/* Before the tenuring age is updated. What was kept in place is taken to be of the youngest. */
static void account_for_promotions(lull_young *young, const lull_evacuation_totals *totals,
                                   bool promote_all, uint64_t *by_reason) {
    size_t kept = by_reason[LULL_PROMOTED_IN_PLACE] = totals->kept;
    for (unsigned age = 0; age <= LULL_MAX_AGE; age++) {
        size_t bytes =
            totals->by_age[age] - (age < LULL_MAX_AGE ? totals->survival.bytes_by_age[age + 1] : 0);
        by_reason[reason_at(young, age, promote_all)] += lull_minus(bytes, kept);
        kept = lull_minus(kept, bytes);
    }
    for (lull_promotion reason = 0; reason < LULL_PROMOTIONS; reason++)
        LULL_ADD(young->promoted_by[reason], by_reason[reason]);
}

static void log_ages(const lull_young *young, lull_pause *pause, lull_age_details ages,
                     const lull_survival_sample *survivors) {
    ages.desired_survivor_bytes = young->survivor_budget * young->settings.target_survivor / 100;
    ages.threshold = young->tenuring.age;
    ages.max_age = (uint32_t)young->max_age;
    for (unsigned age = 0; age <= LULL_MAX_AGE; age++)
        ages.bytes_by_age[age] = survivors->bytes_by_age[age];
    pause->ages = (lull_event){LULL_EVENT_AGES,       pause->leader->id, "ages", NULL,
                               pause->event.start_ns, .ages = ages};
}

/* A plug-in may track blocks in a way of its own, so that takes the kit's remembered sets. */
static void raise_watch_floor(lull_young *young) {
    lull_heap *heap = young->heap;
    unsigned watched = heap->world.watched_kinds;
    if (heap->remsets && !LULL_GET(heap->remsets->tracked))
        watched &= ~(unsigned)LULL_BLOCK_TRACKED;
    if (watched != LULL_BLOCK_YOUNG) return;
    heap->blocks.watch_floor = UINTPTR_MAX;
    for (lull_block_list rest = young->blocks; rest.count;)
        lull_watch_down_to(&heap->blocks, lull_block_list_pop(&heap->blocks, &rest));
}

static void start_over(lull_young *young, const lull_survival_sample *survivors) {
    raise_watch_floor(young);
    young->open = (lull_span){0};
    young->round++;
    young->eden_used = young->older_eden_bytes = young->born_old = young->unfilled =
        young->survivor_bytes = 0;
    young->held = young->blocks.count
                      ? (size_t)young->evacuator.survivor_blocks << young->heap->blocks.shift
                      : 0;
    for (unsigned age = 0; age <= LULL_MAX_AGE; age++)
        young->survivor_bytes += survivors->bytes_by_age[age];
}

static void clear_note(void *heap, uintptr_t slot) {
    *lull_bitmap_word(((lull_heap *)heap)->logged_slots, (const void *)slot) = 0;
}

static bool is_first_note(lull_heap *heap, uintptr_t slot) {
    return lull_bitmap_set(heap->logged_slots, (const void *)slot, sizeof(lull_slot), false);
}

/* A slot whose referent stays young in place is remembered again as often as it was before. */
static void drop_repeated_slots(lull_queue *remembered) {
    lull_queue_visit(remembered, clear_note, remembered->heap);
    lull_queue_filter(remembered, is_first_note);
    lull_queue_visit(remembered, clear_note, remembered->heap);
}

static lull_evacuation_totals evacuate(lull_young *young, lull_pause *pause,
                                       lull_young_request request) {
    lull_heap *heap = young->heap;
    lull_evacuator *evacuator = &young->evacuator;
    bool mixed = request.region_count;
    size_t work = lull_young_predict_work(young) + request.region_work;
    evacuator->tenuring_age = request.promote_all ? 0 : young->tenuring.age;
    evacuator->survivor_block_limit = lull_blocks_for(&heap->blocks, young->survivor_budget);
    evacuator->pinned_block_limit = request.promote_all || young->nepotism.is_breaking
                                        ? 0
                                        : 2 * lull_blocks_for(&heap->blocks, young->eden_budget);
    evacuator->watched_kinds = request.watched_kinds;
    evacuator->regions = request.regions;
    evacuator->region_count = request.region_count;

    pause->event.pause.predicted_ns = lull_predict_pause_ns(&young->predictor, work, mixed);

    unsigned workers =
        (unsigned)lull_clamp(work / WORK_PER_WORKER_AND_STEP / heap->settings.step_size, 1,
                             lull_workers_for_short_pause(heap));
    lull_evacuation_totals totals =
        lull_evacuate(evacuator, pause, &young->blocks, young->loop, workers);
    if (evacuator->pinned_blocks && heap->barriers) drop_repeated_slots(evacuator->remembered);
    lull_pause_phase(pause, "release");

    lull_age_details ages = {0};
    account_for_promotions(young, &totals, request.promote_all, ages.promoted_bytes);
    learn(young, pause, &totals);
    if (young->settings.log_ages) log_ages(young, pause, ages, &totals.survival);
    lull_in_place_learn(young, pause, &totals);
    return totals;
}

/* Promotion in place has looked at nothing, so all of eden counts as having survived it. */
static void note_for_policy(lull_young *young, const lull_pause *pause,
                            const lull_evacuation_totals *totals) {
    uint64_t start = pause->event.start_ns, now = lull_now_ns();
    lull_young_sizing_input *news = &young->news;
    news->pause_ns = now - start;
    news->mutator_ns = lull_minus(start, young->last_pause_ns);
    news->allocated_bytes = young->eden_used;
    news->promoted_bytes = lull_minus(totals->promoted, totals->from_old);
    news->survived_bytes = totals->copy_ns ? totals->from_eden : young->eden_used;
    memcpy(news->bytes_by_age, totals->survival.bytes_by_age, sizeof news->bytes_by_age);
    young->has_news = true;
    young->last_pause_ns = now;
}

lull_evacuation_totals lull_young_collect(lull_young *young, lull_pause *pause,
                                          lull_young_request request) {
    lull_heap *heap = young->heap;
    bool mixed = request.region_count;
    bool near_marking = request.promote_all;
    pause->event.kind = mixed ? "mixed" : "young";
    lull_nepotism_adjust(young, &request);
    young->news.last =
        (lull_young_sizes){young->eden_budget, young->survivor_budget, young->tenuring.age};
    lull_evacuation_totals totals = !mixed && lull_may_promote_in_place(young, &request)
                                        ? lull_promote_in_place(young, pause, &request)
                                        : evacuate(young, pause, request);
    note_for_policy(young, pause, &totals);
    lull_nepotism_learn(young, &totals);
    size_t promoted = lull_minus(totals.promoted, totals.from_old);
    if (young->eden_used > young->born_old)
        young->promotion_ratio = (double)promoted / (double)(young->eden_used - young->born_old);
    lull_padded_add(&young->promotions, promoted);
    if (heap->up.old_space_grew) heap->up.old_space_grew(heap, promoted + young->born_old);
    start_over(young, &totals.survival);
    young->just_compacted = false;
    if (near_marking) young->pretenured.open = (lull_span){0};

    LULL_ADD(young->copied_bytes,
             totals.from_eden - totals.large + totals.survival.survived_again - totals.large_again);
    LULL_ADD(young->promoted_bytes, promoted);
    LULL_ADD(young->failures, totals.failed > 0);
    LULL_ADD(*(mixed ? &heap->stats.collections.mixed : &heap->stats.collections.young), 1);
    return totals;
}

void lull_young_forget(lull_young *young) {
    young->blocks = (lull_block_list){0};
    young->evacuator.gaps = NULL;
    young->evacuator.survivor_blocks = 0;
    start_over(young, &(lull_survival_sample){0});
    lull_evacuator_retire_spans(&young->evacuator);
    young->pretenured.open = (lull_span){0};
    young->just_compacted = true;
    young->nepotism.is_breaking = false;
    young->in_place_left = 0;
}
