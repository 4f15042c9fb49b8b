/* Which old regions g1 evacuates, on a heap whose regions differ in liveness. */
#include "support/shapes.h"
#include <stdio.h>

#define BLOCKS 512

typedef struct trial {
    scene *scene;
    uint64_t born[BLOCKS]; /* Of each block, before the mixed collections. */
} trial;

/* A cycle leaves `waste` of the garbage where it is, and the choice decides which part. */
static trial evacuate_by(const char *choice, const char *more_options) {
    char options[128];
    snprintf(options, sizeof options,
             "heap=8m verify=off live-threshold=85 waste=30 region-choice=%s %s", choice,
             more_options);
    trial result = {scene_open("g1", options)};
    scene *s = result.scene;
    assert_int_equal(s->heap->blocks.count, BLOCKS);
    size_t length = keep_uneven_list(s, 50);
    run_cycle(s);
    for (size_t i = 0; i < BLOCKS; i++) result.born[i] = s->heap->blocks.table[i].born;
    collect(s, IN_MIXED);
    assert_list(s, KEPT, length);
    read_events(s);
    return result;
}

static double copied_per_reclaimed(const char *choice) {
    scene *s = evacuate_by(choice, "").scene;
    uint64_t copied = counter(s, "old_copied_bytes"), reclaimed = counter(s, "old_reclaimed_bytes");
    assert_true(copied > 0 && reclaimed > s->heap->blocks.capacity / 10);
    assert_int_equal(count_events(s, "region", NULL), 0);
    scene_close(s);
    return (double)copied / (double)reclaimed;
}

static void value_copies_at_most_half_as_much_as_random(void **state) {
    (void)state;
    double by_value = copied_per_reclaimed("value"), at_random = copied_per_reclaimed("random");
    print_message("bytes copied for each reclaimed: %.3f by value, %.3f at random\n", by_value,
                  at_random);
    assert_true(by_value <= at_random / 2);
}

static void oldest_goes_in_order_of_birth(void **state) {
    (void)state;
    trial result = evacuate_by("oldest", "log-choices");
    scene *s = result.scene;
    assert_true(count_events(s, "region", NULL) > 10);
    uint64_t previous = 0;
    for (size_t i = 0; i < s->event_count; i++) {
        if (s->events[i].type != LULL_EVENT_REGION) continue;
        uint64_t born = result.born[s->events[i].region.index];
        assert_true(born > previous);
        previous = born;
    }
    scene_close(s);
}

static void each_logged_choice_has_its_predicted_and_its_real_cost(void **state) {
    (void)state;
    scene *s = evacuate_by("value", "log-choices").scene;
    uint64_t live = 0, reclaimable = 0, real_ns = 0;
    for (const lull_event *event = s->events; event < s->events + s->event_count; event++) {
        if (event->type != LULL_EVENT_REGION) continue;
        assert_true(event->region.predicted_ns > 0);
        live += event->region.live_bytes;
        reclaimable += event->region.reclaimable_bytes;
        real_ns += event->duration_ns;
    }
    assert_true(real_ns > 0);
    assert_int_equal(live, counter(s, "old_copied_bytes"));
    assert_int_equal(reclaimable, counter(s, "old_reclaimed_bytes"));
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(value_copies_at_most_half_as_much_as_random),
        cmocka_unit_test(oldest_goes_in_order_of_birth),
        cmocka_unit_test(each_logged_choice_has_its_predicted_and_its_real_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
