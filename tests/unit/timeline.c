/* The tool's sums of a heap's events. */
#include "tool/measure/timeline.h"
#include "support/unit_kit.h"
#include <string.h>

enum { TARGET_NS = 1000 };

static void add_pause(timeline *line, const char *kind, uint64_t safepoint_ns, uint64_t copy_ns) {
    lull_event event = {LULL_EVENT_PAUSE, .kind = kind, .cause = "eden-full",
                        .duration_ns = safepoint_ns + copy_ns,
                        .pause = {safepoint_ns, .phase_count = 1, .phases = {{"copy", copy_ns}}}};
    timeline_add(line, &event);
}

static void assert_tally(const tally *list, const char *name, uint64_t count, uint64_t total_ns) {
    for (; list; list = list->next) {
        if (strcmp(list->name, name) != 0) continue;
        assert_int_equal(list->times.count, count);
        assert_int_equal(list->times.total, total_ns);
        return;
    }
    fail_msg("nothing is tallied as %s", name);
}

static void pauses_are_summed_by_kind_cause_phase_and_share(void **state) {
    (void)state;
    timeline *line = timeline_new(TARGET_NS);
    char same_name[] = "young";
    add_pause(line, "young", 2, 8);
    add_pause(line, same_name, 100, 900); /* Exactly the target, which keeps it. */
    add_pause(line, "remark", 1000, 1);
    add_pause(line, "young", 0, 6000);
    assert_int_equal(line->pauses.within_target, 2);
    assert_tally(line->pause_kinds, "young", 3, 7010);
    assert_tally(line->pause_kinds, "remark", 1, 1001);
    assert_tally(line->pause_causes, "eden-full", 4, 8011);
    assert_tally(line->pause_phases, "safepoint", 4, 1102);
    assert_tally(line->pause_phases, "copy", 4, 6909);
    assert_tally(line->misses, "safepoint", 1, 1001);
    assert_tally(line->misses, "copy", 1, 6000);
    const uint64_t by_share[TARGET_SHARES + 1] = {1, 0, 0, 0, 0, 1, 1, 0, 1};
    assert_memory_equal(line->pauses_by_share, by_share, sizeof by_share);
    assert_null(line->worst[2].kind);
    timeline_free(line);
}

static void the_worst_pauses_and_the_tail_match_a_sort(void **state) {
    (void)state;
    enum { PAUSES = 1000 };
    timeline *line = timeline_new(TARGET_NS);
    uint64_t seed = test_seed(), times[PAUSES], within = 0;
    for (size_t i = 0; i < PAUSES; i++) {
        times[i] = random_between(&seed, 1, 5 * TARGET_NS);
        within += times[i] <= TARGET_NS;
        add_pause(line, "young", 0, times[i]);
    }
    sort_numbers(times, PAUSES);
    assert_int_equal(line->pauses.within_target, within);
    assert_in_range(histogram_quantile(&line->pauses.times, P99), times[989],
                    times[989] * 101 / 100);
    for (size_t i = 0; i < WORST_PAUSES; i++)
        assert_int_equal(line->worst[i].duration_ns, times[PAUSES - 1 - i]);
    timeline_free(line);
}

static void other_events_are_kept_and_are_not_pauses(void **state) {
    (void)state;
    timeline *line = timeline_new(TARGET_NS);
    for (uint64_t i = 0; i < 200; i++) {
        timeline_add(line, &(lull_event){LULL_EVENT_STALL, .kind = "assist", .duration_ns = 3});
        timeline_add(line,
                     &(lull_event){LULL_EVENT_CONCURRENT, .kind = "mark", .duration_ns = 5000});
        timeline_add(line, &(lull_event){LULL_EVENT_REGION, .region = {.index = i}});
    }
    assert_int_equal(line->pauses.times.count, 0);
    assert_null(line->misses);
    assert_int_equal(line->stalls.times.total, 600);
    assert_tally(line->stall_kinds, "assist", 200, 600);
    assert_tally(line->concurrent_phases, "mark", 200, 1000000);
    assert_int_equal(line->regions.count, 200);
    for (size_t i = 0; i < 200; i++) assert_int_equal(line->regions.events[i].region.index, i);
    timeline_free(line);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pauses_are_summed_by_kind_cause_phase_and_share),
        cmocka_unit_test(the_worst_pauses_and_the_tail_match_a_sort),
        cmocka_unit_test(other_events_are_kept_and_are_not_pauses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
