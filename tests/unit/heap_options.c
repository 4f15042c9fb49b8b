/* What lull_heap_create makes of its descriptor and its option string. */
#include "support/unit_kit.h"
#include <sched.h>
#include <string.h>

static uint64_t in_force(const lull_collector *collector, const char *options, const char *name) {
    const lull_option *option = lull_option_find(lull_collector_options(collector), name);
    if (!option) option = lull_option_find(lull_heap_options(), name);
    lull_error error;
    lull_heap *heap = lull_heap_create(collector, options, &error);
    if (!heap) fail_msg("%s", error.message);
    uint64_t value = lull_heap_option(heap, option);
    assert_true(lull_heap_destroy(heap, NULL));
    return value;
}

static void assert_refused(const lull_collector *collector, const char *options,
                           const char *cause) {
    lull_error error = {0};
    assert_null(lull_heap_create(collector, options, &error));
    assert_invalid(&error, cause);
    assert_null(lull_heap_create(collector, options, NULL));
}

static void any_separator_and_spelling_will_do(void **state) {
    (void)state;
    const char *options = " --HEAP=8m,,pause_target=500us\r\n\tverify ";
    assert_int_equal(in_force(&idle_collector, options, "heap"), 8388608);
    assert_int_equal(in_force(&idle_collector, options, "pause-target"), 500000);
    assert_true(in_force(&idle_collector, options, "verify"));
    assert_false(in_force(&idle_collector, options, "pretouch"));
}

static void the_last_mention_wins(void **state) {
    (void)state;
    assert_int_equal(in_force(&idle_collector, "heap=8m heap=2m", "heap"), 2097152);
}

static void a_collectors_options_are_kept_apart_from_the_heaps(void **state) {
    (void)state;
    static const lull_option options[] = {{"depth", LULL_OPTION_COUNT, 0, "3", 1, 9},
                                          {"width", LULL_OPTION_COUNT, 8, "auto", 1, 9},
                                          {0}};
    lull_collector collector = idle_collector;
    collector.options = options;
    collector.state_bytes = 16;
    assert_int_equal(in_force(&collector, NULL, "depth"), 3);
    assert_int_equal(in_force(&collector, "", "width"), LULL_AUTO);
    assert_int_equal(in_force(&collector, "depth=7 heap=1m", "depth"), 7);
    assert_int_equal(in_force(&collector, "heap=1m depth=7", "heap"), 1048576);
    assert_refused(&collector, "dpeth=2", "did you mean 'depth'?");
}

static void bad_strings_are_refused_with_the_cause(void **state) {
    (void)state;
    static const char *const mistakes[][2] = {
        {"heap=8m wokers=2", "unknown option 'wokers'; did you mean 'workers'?"},
        {"heap", "heap needs a value"},
        {"heap=", "heap needs a value"},
        {"workers=0", "workers: '0' is too small"},
        {"block-size=12k", "power of two"},
        {"heap=1m block-size=256k", "fewer than 8 blocks"},
    };
    for (size_t i = 0; i < LULL_COUNT_OF(mistakes); i++)
        assert_refused(&idle_collector, mistakes[i][0], mistakes[i][1]);
    char endless[1000] = "";
    memset(endless, 'x', sizeof endless - 1);
    assert_refused(&idle_collector, endless, "characters");
}

static void a_descriptor_from_another_release_is_refused(void **state) {
    (void)state;
    lull_collector older = idle_collector, shorter = idle_collector;
    older.version = "0.0.7";
    shorter.size -= 8;
    assert_refused(&older, NULL, "built for lull 0.0.7, and this is lull " LULL_VERSION);
    assert_refused(&shorter, NULL, "rebuild it");
}

static void an_unknown_collectors_error_survives_creation(void **state) {
    (void)state;
    lull_error error = {0};
    assert_null(lull_heap_create(lull_collector_find("csm", &error), NULL, &error));
    assert_invalid(&error, "did you mean 'cms'?");
}

static void workers_follow_the_threads_affinity(void **state) {
    (void)state;
    cpu_set_t allowed, chosen;
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    uint64_t unbound = in_force(&idle_collector, NULL, "workers"); /* A quota may bind as well. */
    CPU_ZERO(&chosen);
    for (size_t cpu = 0, cores = 0; cpu < CPU_SETSIZE && cores < 4; cpu++) {
        if (!CPU_ISSET(cpu, &allowed)) continue;
        CPU_SET(cpu, &chosen);
        assert_int_equal(sched_setaffinity(0, sizeof chosen, &chosen), 0);
        cores++;
        assert_int_equal(in_force(&idle_collector, NULL, "workers"), lull_min(cores, unbound));
        assert_int_equal(in_force(&idle_collector, "workers=5", "workers"), 5);
    }
    assert_int_equal(sched_setaffinity(0, sizeof allowed, &allowed), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_separator_and_spelling_will_do),
        cmocka_unit_test(the_last_mention_wins),
        cmocka_unit_test(a_collectors_options_are_kept_apart_from_the_heaps),
        cmocka_unit_test(bad_strings_are_refused_with_the_cause),
        cmocka_unit_test(a_descriptor_from_another_release_is_refused),
        cmocka_unit_test(an_unknown_collectors_error_survives_creation),
        cmocka_unit_test(workers_follow_the_threads_affinity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
