/* HotSpot's generational rules. Each scenario says whether its rule held: it must with the rule's
 * options, and must not once another has turned the rule off or changed it. */
#include "support/shapes.h"
#include <lull/kit/young.h>
#include <stdio.h>

#define BASE "heap=3840k block-size=16k policy=hotspot new-ratio=2 verify"
#define BLOCK (16 * LULL_KIB)
#define EDEN (1024 * LULL_KIB)
#define SURVIVOR (128 * LULL_KIB)
#define OLD (2560 * LULL_KIB)

static void collect_young(scene *s, unsigned times) {
    while (times--) lull_collect(s->m, LULL_COLLECT_YOUNG);
}

/* Replaces what the root held with a list of about `bytes`, and returns its size. */
static size_t keep(scene *s, int root, size_t bytes) {
    set_root(s, root, NULL);
    assert_true(list_grow(s, root, bytes / sizeof(node)));
    return bytes / sizeof(node) * sizeof(node);
}

static bool is_about(size_t bytes, size_t expected) {
    return bytes + BLOCK > expected && bytes < expected + BLOCK;
}

/* For this reason and no other. */
static bool promoted(const scene *s, lull_promotion reason, size_t bytes) {
    for (lull_promotion each = 0; each < LULL_PROMOTIONS; each++)
        if (counter(s, lull_promotion_counter(each)) != (each == reason ? bytes : 0)) return false;
    return true;
}

static bool is_promoted_at(scene *s, unsigned collection) {
    collect_young(s, collection - 1);
    bool was_young = is_young(s, rooted(s, KEPT));
    collect_young(s, 1);
    return was_young && !is_young(s, rooted(s, KEPT));
}

static bool objects_are_born_in_eden(scene *s) { return is_young(s, new_node(s, 1)); }

static bool eden_is_eight_tenths_of_a_third(scene *s) {
    size_t bytes = 0;
    for (; !collections(s).young; bytes += 100 * sizeof(node)) make_garbage(s, 100 * sizeof(node));
    return is_about(bytes, EDEN);
}

static bool a_survivor_space_is_an_eighth_of_eden(scene *s) {
    keep(s, KEPT, 3 * SURVIVOR);
    collect_young(s, 1);
    return is_about(s->heap->young->survivor_bytes, SURVIVOR);
}

static bool the_threshold_promotes(scene *s) {
    size_t bytes = keep(s, KEPT, BLOCK);
    return is_promoted_at(s, 4) && promoted(s, LULL_PROMOTED_BY_AGE, bytes);
}

static bool a_crowded_survivor_space_lowers_the_age(scene *s) {
    size_t bytes = keep(s, KEPT, SURVIVOR * 3 / 8);
    collect_young(s, 1);
    keep(s, SCRATCH, SURVIVOR * 3 / 8);
    return is_promoted_at(s, 2) && is_young(s, rooted(s, SCRATCH)) &&
           promoted(s, LULL_PROMOTED_BY_DYNAMIC_AGE, bytes);
}

static bool what_overflows_is_promoted(scene *s) {
    size_t bytes = keep(s, KEPT, 2 * SURVIVOR);
    collect_young(s, 1);
    size_t excess = bytes - s->heap->young->survivor_bytes;
    return is_about(excess, SURVIVOR) && promoted(s, LULL_PROMOTED_BY_OVERFLOW, excess);
}

static bool lasting_survivors_end_ageing(scene *s) {
    size_t bytes = keep(s, KEPT, SURVIVOR * 3 / 8);
    return is_promoted_at(s, 3) && promoted(s, LULL_PROMOTED_EARLY, bytes);
}

/* The smaller one comes first, so that the thread has a span to allocate from. */
static bool is_least_born_old(scene *s, size_t bytes) {
    return is_young(s, new_blob(s, bytes - sizeof(blob) - 8)) && is_young(s, new_node(s, 1)) &&
           !is_young(s, new_blob(s, bytes - sizeof(blob))) &&
           counter(s, "pretenured_bytes") == bytes;
}

static bool small_objects_are_pretenured(scene *s) { return is_least_born_old(s, 512); }
static bool large_objects_are_pretenured(scene *s) { return is_least_born_old(s, 4 * BLOCK); }

static bool what_outgrows_eden_is_born_old(scene *s) {
    return !is_young(s, new_blob(s, EDEN + BLOCK));
}

static bool large_objects_age_in_place(scene *s) {
    blob *b = new_blob(s, 2 * BLOCK - sizeof *b);
    set_root(s, KEPT, b);
    return is_promoted_at(s, 3) && rooted(s, KEPT) == b && blob_is_intact(b) &&
           promoted(s, LULL_PROMOTED_BY_AGE, 2 * BLOCK);
}

static bool a_pinned_object_stays_young_in_place(scene *s) {
    node *pinned = new_node(s, 1);
    lull_pinned *pin = lull_pin(s->m, pinned);
    collect_young(s, 20);
    lull_unpin(s->m, pin);
    return is_node(pinned, 1) && is_young(s, pinned);
}

static bool the_age_table_is_recorded(scene *s) {
    size_t older = keep(s, KEPT, BLOCK);
    collect_young(s, 2);
    size_t newer = keep(s, SCRATCH, 2 * BLOCK);
    collect_young(s, 1);
    if (count_events(s, "ages", NULL) != 3) return false;
    const lull_event *event = s->events + s->event_count - 1;
    while (event->type != LULL_EVENT_AGES) event--;
    const uint64_t expected[LULL_MAX_AGE + 1] = {[1] = newer, [3] = older};
    assert_memory_equal(event->ages.bytes_by_age, expected, sizeof expected);
    return event->ages.desired_survivor_bytes == SURVIVOR / 2;
}

/* Eden's contents would not fit in the old generation, but the usual promotion does. */
static bool a_small_mean_promotion_allows_a_young_collection(scene *s) {
    keep(s, HOLDER, OLD - 6 * BLOCK);
    lull_collect(s->m, LULL_COLLECT_FULL);
    s->heap->young->promotions = (lull_padded_mean){0};
    lull_collection_counts before = collections(s);
    for (int round = 0; round < 3; round++) {
        keep(s, KEPT, 3 * BLOCK);
        make_garbage(s, EDEN / 4);
        collect_young(s, 1);
    }
    return collections(s).young == before.young + 3 && collections(s).full == before.full;
}

static void promote_more_than_fits(scene *s) {
    for (int round = 0; round < 5; round++) {
        keep(s, KEPT, OLD * 23 / 100);
        collect_young(s, 1);
    }
}

static bool a_large_one_brings_a_full_collection_instead(scene *s) {
    promote_more_than_fits(s);
    return collections(s).young == 4 && count_events(s, "full", "promotion-guarantee") == 1;
}

static bool a_failed_promotion_brings_one_as_well(scene *s) {
    promote_more_than_fits(s);
    return collections(s).young == 5 && count_events(s, "full", "promotion-failure") == 1;
}

static bool memory_runs_out_only_after_a_full_collection(scene *s) {
    return !list_grow(s, KEPT, 4 * LULL_MIB / sizeof(node)) &&
           lull_last_error(s->m)->status == LULL_OUT_OF_MEMORY && collections(s).full &&
           lull_stats_read(s->heap).live_bytes > OLD;
}

/* Collectors with a cycle come last: they reclaim the old generation in another way. */
static const char *const collectors[][2] = {
    {"serial", BASE},
    {"parnew", BASE " workers=3"},
    {"parallel", BASE " workers=3 adaptive-size=off"},
    {"cms", BASE " workers=2 start-occupancy=100"},
    {"g1", BASE " workers=2 start-occupancy=100"},
};

enum { WITHOUT_A_CYCLE = 3, ALL = LULL_COUNT_OF(collectors) };

typedef struct rule {
    bool (*holds)(scene *s);
    size_t collector_count;
    const char *on, *off;
} rule;

static void check_rule(void **state) {
    const rule *r = *state;
    /* The rules are written once, so one collector does for a sanitizer. */
    for (size_t i = SANITIZED; i < (SANITIZED ? 2 : r->collector_count); i++) {
        for (int on = 0; on <= 1; on++) {
            char options[128];
            snprintf(options, sizeof options, "%s %s", r->on, on ? "" : r->off);
            scene *s = scene_open_bare(named(collectors[i][0]), collectors[i][1], options);
            bool held = r->holds(s);
            scene_close(s);
            if (held != on)
                fail_msg("it %s under %s with '%s'", held ? "holds" : "fails", collectors[i][0],
                         options);
        }
    }
}

#define RULE(holds, ...)                                                                           \
    {                                                                                              \
#holds, check_rule, NULL, NULL, &(rule) { holds, __VA_ARGS__ }                             \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        RULE(objects_are_born_in_eden, ALL, "", "pretenure=16"),
        RULE(eden_is_eight_tenths_of_a_third, ALL, "", "new-ratio=3"),
        RULE(eden_is_eight_tenths_of_a_third, ALL, "", "survivor-ratio=6"),
        RULE(a_survivor_space_is_an_eighth_of_eden, ALL, "", "survivor-ratio=6"),
        RULE(the_threshold_promotes, ALL, "max-age=3", "max-age=4"),
        RULE(a_crowded_survivor_space_lowers_the_age, ALL, "", "target-survivor=100"),
        RULE(what_overflows_is_promoted, ALL, "", "survivor-ratio=2"),
        RULE(lasting_survivors_end_ageing, ALL, "early-tenuring=on", "early-tenuring=off"),
        RULE(small_objects_are_pretenured, ALL, "pretenure=512", "pretenure=0"),
        RULE(large_objects_are_pretenured, ALL, "pretenure=64k", "pretenure=0"),
        RULE(what_outgrows_eden_is_born_old, WITHOUT_A_CYCLE, "", "new-ratio=1"),
        RULE(large_objects_age_in_place, ALL, "max-age=2", "max-age=0"),
        RULE(a_pinned_object_stays_young_in_place, ALL, "", "pretenure=16"),
        RULE(the_age_table_is_recorded, ALL, "log-ages=on", "log-ages=off"),
        RULE(a_small_mean_promotion_allows_a_young_collection, WITHOUT_A_CYCLE, "", "max-age=0"),
        RULE(a_large_one_brings_a_full_collection_instead, WITHOUT_A_CYCLE, "max-age=0",
             "promotion-guarantee=off"),
        RULE(a_failed_promotion_brings_one_as_well, WITHOUT_A_CYCLE,
             "max-age=0 promotion-guarantee=off", "promotion-guarantee=on"),
        RULE(memory_runs_out_only_after_a_full_collection, ALL, "verify=off", "heap=8m"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
