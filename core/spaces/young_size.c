/* How large eden and the survivor space are: from the pause target, or by HotSpot's ratios. */
#include "spaces/spaces.h"

enum { USUAL_SURVIVOR_RATIO = 8 };

static bool is_set(uint64_t option) { return option != LULL_AUTO; }

/* The option that gives the size in bytes, or NULL. */
static const char *exact_sizer(const lull_young *young) {
    const lull_young_settings *set = &young->settings;
    if (is_set(set->bytes)) return "young";
    if (is_set(young->fixed_eden_bytes)) return "eden";
    return is_set(set->min_bytes) && set->min_bytes == set->max_bytes ? "min-young" : NULL;
}

static bool refuse_overruled_options(const lull_young *young, lull_error *error) {
    const lull_young_settings *set = &young->settings;
    const char *exact = exact_sizer(young);
    const struct {
        const char *name;
        bool is_on;
        const char *overruled_by;
    } options[] = {
        {"new-ratio", is_set(set->new_ratio), exact},
        {"min-young-share", set->min_share, is_set(set->min_bytes) ? "min-young" : exact},
        {"cache-eden", set->cache_eden, !exact && is_set(set->new_ratio) ? "new-ratio" : exact},
    };
    for (size_t i = 0; i < LULL_COUNT_OF(options); i++)
        if (options[i].is_on && options[i].overruled_by &&
            lull_option_given(young->heap, options[i].name))
            return lull_fail_contradiction(young->heap, options[i].overruled_by, options[i].name,
                                           "both size the young generation", error);
    return true;
}

bool lull_young_check_sizes(const lull_young *young, lull_error *error) {
    const lull_heap *heap = young->heap;
    const lull_young_settings *set = &young->settings;
    const char *const sizes[] = {"young", "min-young", "max-young"};
    const uint64_t values[] = {set->bytes, set->min_bytes, set->max_bytes};
    for (size_t i = 0; i < LULL_COUNT_OF(sizes); i++) {
        bool may_grow = values[i] == set->max_bytes && values[i] != set->min_bytes && i;
        bool against_initial = !may_grow && heap->settings.initial_bytes < heap->settings.bytes;
        if (is_set(values[i]) &&
            values[i] >= (may_grow ? heap->settings.bytes : heap->settings.initial_bytes))
            return lull_fail_contradiction(heap, sizes[i],
                                           against_initial ? "initial-heap" : "heap",
                                           "that leaves no old generation", error);
        if (is_set(values[i]) && is_set(young->fixed_eden_bytes))
            return lull_fail_contradiction(heap, sizes[i], "eden", "both size eden", error);
    }
    if (is_set(set->min_bytes) && set->min_bytes > set->max_bytes)
        return lull_fail_contradiction(heap, "min-young", "max-young",
                                       "the least is above the most", error);
    if (is_set(set->bytes) && is_set(set->min_bytes) && set->bytes < set->min_bytes)
        return lull_fail_contradiction(heap, "young", "min-young", "the size is below the least",
                                       error);
    if (is_set(set->bytes) && set->bytes > set->max_bytes)
        return lull_fail_contradiction(heap, "young", "max-young", "the size is above the most",
                                       error);
    const char *fixer = exact_sizer(young);
    if (!fixer && is_set(set->new_ratio)) fixer = "new-ratio";
    if (fixer && lull_policy_is_loaded(heap, LULL_YOUNG_SIZING))
        return lull_fail_contradiction(heap, fixer, "young-sizing",
                                       "both size the young generation", error);
    return refuse_overruled_options(young, error);
}

static size_t survivor_ratio(const lull_young *young) {
    uint64_t ratio = young->settings.survivor_ratio;
    return is_set(ratio) ? ratio : USUAL_SURVIVOR_RATIO;
}

static size_t survivor_share(const lull_young *young, size_t young_bytes) {
    size_t bytes = young_bytes / (survivor_ratio(young) + 2), block = young->heap->blocks.size;
    return bytes > block ? bytes / block * block : bytes;
}

static size_t eden_share(const lull_young *young, size_t young_bytes) {
    return young_bytes - 2 * survivor_share(young, young_bytes);
}

static size_t least_young(const lull_young *young) {
    const lull_young_settings *set = &young->settings;
    if (is_set(set->min_bytes)) return set->min_bytes;
    return lull_min(LULL_GET(young->heap->blocks.committed) / 100 * set->min_share, set->max_bytes);
}

size_t lull_young_fixed_bytes(const lull_young *young) {
    const lull_young_settings *set = &young->settings;
    if (is_set(set->bytes)) return set->bytes;
    if (is_set(set->min_bytes) && set->min_bytes == set->max_bytes) return set->min_bytes;
    if (!is_set(set->new_ratio) || is_set(young->fixed_eden_bytes)) return 0;
    size_t share = LULL_GET(young->heap->blocks.committed) / (set->new_ratio + 1);
    return lull_clamp(share, least_young(young), set->max_bytes);
}

static size_t eden_for_target(const lull_young *young, size_t work) {
    const lull_heap *heap = young->heap;
    const lull_blocks *blocks = &heap->blocks;
    unsigned running = (unsigned)lull_min(heap->world.active_mutators, heap->cores);
    /* Where the heap sizes itself, eden is memory that the program would not otherwise take. */
    size_t most = heap->sizes_itself
                      ? lull_max(blocks->committed / 64, lull_max(running, 1) * LULL_MIB)
                      : blocks->committed / 2;
    if (young->settings.cache_eden)
        most = lull_min(most, lull_eden_growth_limit(&young->growth, running));
    /* A pause may come nearer to the target where that saves copying. */
    if (young->growth.doublings) work += work / 2;
    size_t for_eden = lull_max(lull_minus(work, young->survivor_bytes), work / 4);
    size_t eden =
        lull_clamp(lull_eden_for_work(&young->predictor, for_eden),
                   lull_min(32 * LULL_KIB, blocks->size), lull_min(most, young->eden_cap));
    return lull_clamp(eden, eden_share(young, least_young(young)),
                      eden_share(young, young->settings.max_bytes));
}

static void ask_policy(lull_young *young, size_t most_eden) {
    lull_young_sizing_input *news = &young->news;
    news->built_in =
        (lull_young_sizes){young->eden_budget, young->survivor_budget, young->tenuring.age};
    news->most_eden_bytes = most_eden;
    news->max_age = (unsigned)young->max_age;
    news->target_ns = young->heap->settings.pause_target_ns;
    young->chosen = lull_ask_young_sizing(young->heap, news);
    young->has_news = false;
}

/* A collector may resize twice in a pause, or after a compaction, and the policy hears of each
 * young collection once. So what it has left as it was proposed follows lull's own latest value. */
static void follow_policy(lull_young *young, size_t max_bytes) {
    size_t most = lull_max(young->heap->blocks.committed / 3, young->eden_budget);
    if (young->has_news) ask_policy(young, lull_min(most, lull_max(max_bytes, young->eden_budget)));
    const lull_young_sizes *chosen = &young->chosen, *proposed = &young->news.built_in;
    if (chosen->eden_bytes != proposed->eden_bytes) {
        young->wanted_bytes = lull_clamp(chosen->eden_bytes, 4 * LULL_KIB, most);
        young->eden_budget = lull_min(young->wanted_bytes, max_bytes);
    }
    if (chosen->survivor_bytes != proposed->survivor_bytes)
        young->survivor_budget = lull_min(chosen->survivor_bytes, most);
    if (chosen->tenuring_age == proposed->tenuring_age) return;
    young->tenuring.age = (unsigned)lull_min(chosen->tenuring_age, young->max_age);
    /* Promotion in place follows early tenuring, which this may have overruled. */
    if (young->tenuring.age) young->tenuring.rest = young->in_place_left = 0;
}

void lull_young_resize(lull_young *young, size_t work, size_t max_bytes) {
    const lull_blocks *blocks = &young->heap->blocks;
    size_t fixed = lull_young_fixed_bytes(young), eden = young->fixed_eden_bytes;
    if (is_set(eden)) {
        young->wanted_bytes = lull_min(eden, blocks->committed / 3);
    } else {
        young->wanted_bytes = fixed ? lull_min(eden_share(young, fixed), young->eden_cap)
                                    : eden_for_target(young, work);
        eden = lull_min(young->wanted_bytes, max_bytes);
    }
    young->eden_budget = eden;
    if (fixed)
        young->survivor_budget = survivor_share(young, fixed);
    else if (is_set(young->settings.survivor_ratio))
        young->survivor_budget = eden / young->settings.survivor_ratio;
    else
        young->survivor_budget = lull_min(work / 4, eden / 4);
    follow_policy(young, max_bytes);

    lull_queue *remembered = young->evacuator.remembered;
    size_t packets = fixed ? SIZE_MAX : work / 2 / LULL_SLOT_WORK / LULL_PACKET_ITEMS;
    remembered->budget = remembered->length + lull_clamp(packets, 8, remembered->limit / 4);
}

void lull_young_resize_over_holes(lull_young *young) {
    const lull_heap *heap = young->heap;
    size_t work = lull_work_budget(&young->predictor, heap->settings.pause_target_ns, false);
    /* Eden must fit in whole blocks, and all of it must be able to survive. */
    size_t blocks = lull_free_bytes(&heap->blocks);
    size_t room = lull_young_room(young) + lull_spare_bytes(heap);
    lull_young_resize(young, work,
                      lull_young_fixed_bytes(young) ? blocks : lull_min(blocks / 4 * 3, room / 3));
}

size_t lull_young_eden_reserve(const lull_young *young) {
    if (lull_young_fixed_bytes(young)) return lull_young_fixed_bytes(young);
    return young->wanted_bytes + young->wanted_bytes / 2 + lull_young_min_room(young);
}

size_t lull_young_room(const lull_young *young) {
    const lull_blocks *blocks = &young->heap->blocks;
    return lull_min(lull_free_bytes(blocks) + LULL_GET(young->held), LULL_GET(blocks->committed));
}

size_t lull_young_old_room(const lull_young *young) {
    const lull_heap *heap = young->heap;
    size_t fixed = lull_young_fixed_bytes(young);
    return lull_minus(lull_young_room(young) + lull_spare_bytes(heap),
                      lull_max(fixed, LULL_GET(young->held)));
}

size_t lull_young_pending_bytes(const lull_young *young) {
    size_t used = lull_minus(LULL_GET(young->eden_used), LULL_GET(young->born_old));
    return lull_min((size_t)((double)used * young->promotion_ratio), used);
}

size_t lull_young_min_room(const lull_young *young) {
    const lull_blocks *blocks = &young->heap->blocks;
    return lull_max(LULL_GET(blocks->committed) / 100, 2 * blocks->size);
}

bool lull_young_is_guaranteed(const lull_young *young) {
    size_t contents = lull_minus(young->eden_used, young->born_old) + young->survivor_bytes;
    return !young->settings.guarantee ||
           lull_young_old_room(young) >= lull_min(contents, lull_padded(&young->promotions));
}
