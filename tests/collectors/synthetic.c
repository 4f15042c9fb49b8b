/* The synthetic workload does what its options say, as seen by a collector that spies on its
 * stores. */
#include "support/clock.h"
#include "support/seed.h"
#include <lull/kit/heap.h>
#include <lull/workload.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 40000, STEP_BYTES = 1024, LIVE_BYTES = 200000, MEAN_BYTES = 96, LEAST_BYTES = 32 };

typedef struct item {
    lull_array_header array;
    lull_slot anchor;
    uint64_t born;
} item;

typedef struct moments {
    double count, sum, squares, max;
} moments;

static struct {
    moments sizes, long_lives, short_lives;
    double mutations;
} seen;

static const lull_collector *original;

static void add(moments *all, double sample) {
    *all = (moments){all->count + 1, all->sum + sample, all->squares + sample * sample,
                     fmax(all->max, sample)};
}

static double mean(moments all) { return all.sum / all.count; }

/* The standard deviation, as a share of the mean's distance from `least`. */
static double spread(moments all, double least) {
    return sqrt(fmax(0, all.squares / all.count - mean(all) * mean(all))) / (mean(all) - least);
}

static void spy(lull_thread *thread, lull_ref holder, lull_slot *slot, lull_ref value,
                bool initialising) {
    (void)initialising;
    const item *fresh = value, *dying = slot->raw;
    if (!holder || !lull_type_at(thread->heap, holder)->has_ref_array) {
        seen.mutations++;
    } else if (dying) {
        add(&seen.sizes, (double)lull_size_at(thread->heap, value));
        add(lull_length_of(holder) > 1000 ? &seen.long_lives : &seen.short_lives,
            (double)(fresh->born - dying->born));
    }
    lull_store_and_watch(&thread->mutator, slot, value);
}

/* No cycle starts in so roomy a heap, so nothing turns the hook off again. */
static bool start_spying(lull_heap *heap, lull_error *error) {
    if (!original->start(heap, error)) return false;
    lull_set_barriers(heap, LULL_BARRIER_HOOK_STORE, heap->world.watched_kinds);
    return true;
}

static bool plain_swap(lull_thread *thread, lull_ref holder, lull_slot *slot, lull_ref *expected,
                       lull_ref desired) {
    (void)holder;
    return lull_swap_and_watch(&thread->mutator, slot, expected, desired);
}

static void give_up(lull_instance *run, const lull_error *error) {
    (void)run;
    fail_msg("%s", error->message);
}

static void *settings_with(const lull_workload *workload, const char *const *changes) {
    char *settings = test_calloc(1, workload->settings_bytes);
    for (const lull_option *option = workload->options; option->name; option++) {
        const char *text = option->default_text;
        for (const char *const *change = changes; *change; change += 2)
            if (strcmp(change[0], option->name) == 0) text = change[1];
        assert_true(lull_option_parse(option, text, (uint64_t *)(settings + option->offset), NULL));
    }
    return settings;
}

/* Sees steps `first` to `first` + STEPS. */
static void observe(uint64_t first, const char *const *changes) {
    const lull_workload *const *workload = lull_general_workloads;
    while (strcmp((*workload)->name, "synthetic") != 0) workload++;
    original = lull_collectors()[0];
    lull_collector collector = *original;
    collector.start = start_spying;
    collector.access = (lull_access_hooks){.store = spy, .compare_and_swap = plain_swap};
    lull_heap *heap = lull_heap_create(&collector, "heap=512m start-occupancy=100", NULL);

    void *settings = settings_with(*workload, changes);
    lull_instance *run = test_calloc(1, (*workload)->instance_bytes);
    *run = (lull_instance){lull_attach(heap, NULL), LIVE_BYTES, test_seed(), .settings = settings,
                           .on_failure = give_up};
    (*workload)->set_up(run);
    for (uint64_t step = 0; step < first + STEPS; step++) {
        if (step == first) memset(&seen, 0, sizeof seen);
        (*workload)->step(run, step);
    }
    lull_detach(run->m);
    lull_heap_destroy(heap, NULL);
    test_free(run);
    test_free(settings);
}

#define OBSERVE(first, ...) observe(first, (const char *const[]){__VA_ARGS__, NULL})

static void assert_near(double found, double wanted, double tolerance) {
    if (!(fabs(found - wanted) <= tolerance))
        fail_msg("%f is not within %f of %f", found, tolerance, wanted);
}

static void sizes_have_their_mean_and_their_shape(void **state) {
    (void)state;
    const struct {
        const char *name;
        double spread;
    } shapes[] = {{"fixed", 0}, {"uniform", 0.577}, {"exponential", 1}};
    for (size_t i = 0; i < LULL_COUNT_OF(shapes); i++) {
        OBSERVE(0, "sizes", shapes[i].name);
        assert_near(mean(seen.sizes), MEAN_BYTES, 1);
        assert_near(spread(seen.sizes, LEAST_BYTES), shapes[i].spread, 0.02);
        assert_near(seen.sizes.sum, STEPS * STEP_BYTES, 2 * STEP_BYTES);
    }
    OBSERVE(0, "sizes", "pareto");
    assert_near(mean(seen.sizes), MEAN_BYTES, 2);
    assert_true(seen.sizes.max > 50 * MEAN_BYTES);
}

static void lives_have_their_mean_and_their_shape(void **state) {
    (void)state;
    /* Skewed: 0.8 of the lives have a quarter of the mean, and 0.2 four times it. */
    const struct {
        const char *name;
        double spread;
    } shapes[] = {{"fixed", 0}, {"exponential", 1}, {"skewed", 2.345}};
    const double long_lived_bytes = 15.0 / 16 * LIVE_BYTES * MEAN_BYTES / (MEAN_BYTES + 8);
    for (size_t i = 0; i < LULL_COUNT_OF(shapes); i++) {
        OBSERVE(STEPS / 2, "lifetimes", shapes[i].name, "survival", "25", "short-life", "8k");
        assert_near(seen.long_lives.count / seen.sizes.count, 0.25, 0.01);
        assert_near(mean(seen.long_lives) * 0.25 / long_lived_bytes, 1, 0.05);
        assert_near(mean(seen.short_lives) * 0.75 / 8192, 1, 0.05);
        assert_near(spread(seen.long_lives, 0), shapes[i].spread, 0.15);
    }
}

static void each_step_mutates_as_often_as_asked(void **state) {
    (void)state;
    OBSERVE(0, "mutations", "7");
    assert_near(seen.mutations, 7 * STEPS, 0);
}

static void the_second_phase_has_its_own_survival_and_rate(void **state) {
    (void)state;
    const struct {
        uint64_t first;
        double survival, rate;
    } phases[] = {{0, 0.01, 1}, {STEPS, 1, 3}, {2 * STEPS, 0.01, 1}};
    for (size_t i = 0; i < LULL_COUNT_OF(phases); i++) {
        OBSERVE(phases[i].first, "phase-steps", "40000", "survival", "1", "phase-survival", "100",
                "phase-rate", "300");
        assert_near(seen.long_lives.count / seen.sizes.count, phases[i].survival, 0.002);
        assert_near(seen.sizes.sum / (STEPS * STEP_BYTES), phases[i].rate, 0.001);
    }
}

static void allocation_keeps_to_its_rate(void **state) {
    (void)state;
    const uint64_t start_ns = simulated_ns = 1000 * LULL_MILLISECOND;
    lull_thread_scheduler = &simulated_clock;
    OBSERVE(0, "allocation-rate", "20M");
    lull_thread_scheduler = NULL;
    assert_near(seen.sizes.sum / ((double)(simulated_ns - start_ns) / 1e9) / (20 * LULL_MIB), 1,
                0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_have_their_mean_and_their_shape),
        cmocka_unit_test(lives_have_their_mean_and_their_shape),
        cmocka_unit_test(each_step_mutates_as_often_as_asked),
        cmocka_unit_test(the_second_phase_has_its_own_survival_and_rate),
        cmocka_unit_test(allocation_keeps_to_its_rate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
