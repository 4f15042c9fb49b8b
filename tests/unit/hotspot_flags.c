/* HotSpot's flags in the C API. tool/test_hotspot_flags.py has them on the command line. */
#include "support/unit_kit.h"
#include <lull/hotspot.h>
#include <lull/kit/options.h>
#include <lull/lull.h>
#include <string.h>

#define SERIAL "-XX:+UseSerialGC "
#define PARALLEL "-XX:+UseParallelGC "
#define CMS "-XX:+UseConcMarkSweepGC "

typedef struct effect {
    const char *flags, *collector, *option, *value;
} effect;

static const effect effects[] = {
    {SERIAL "-Xmx64m", "serial", "heap", "64M"},
    {"-XX:+UseG1GC -Xms16m", "g1", "initial-heap", "16M"},
    {"-Xms300m", "g1", "heap", "300M"},
    {"-XX:+UseParNewGC -Xmn10M", "parnew", "young", "10M"},
    {"-Xmx1g -Xmx8192k", "g1", "heap", "8M"},
    {"-XX:InitialHeapSize=16777216", "g1", "initial-heap", "16M"},
    {"-XX:MaxHeapSize=32m -Xmx32m", "g1", "heap", "32M"},
    {"-Xmx2m -XX:+AlwaysPreTouch", "g1", "pretouch", "on"},
    {CMS "-XX:+UseParNewGC -XX:NewSize=4m", "cms", "min-young", "4M"},
    {"-XX:+UseParNewGC " CMS "-XX:MaxNewSize=8m", "cms", "max-young", "8M"},
    {PARALLEL "-XX:+UseParallelOldGC -XX:NewRatio=3", "parallel", "new-ratio", "3"},
    {"-XX:+UseParallelOldGC -XX:SurvivorRatio=6", "parallel", "survivor-ratio", "6"},
    {SERIAL SERIAL "-XX:TargetSurvivorRatio=90", "serial", "target-survivor", "90%"},
    {SERIAL "-XX:-UseG1GC -XX:MaxTenuringThreshold=1", "serial", "max-age", "1"},
    {SERIAL "-XX:PretenureSizeThreshold=3145728", "serial", "pretenure", "3M"},
    {"-XX:MaxGCPauseMillis=200", "g1", "pause-target", "200ms"},
    {PARALLEL "-XX:GCTimeRatio=19", "parallel", "time-ratio", "19"},
    {PARALLEL "-XX:-UseAdaptiveSizePolicy", "parallel", "adaptive-size", "off"},
    {PARALLEL "-XX:ParallelGCThreads=3", "parallel", "workers", "3"},
    {CMS "-XX:ConcGCThreads=2", "cms", "concurrent-threads", "2"},
    {CMS "-XX:CMSInitiatingOccupancyFraction=70", "cms", "start-occupancy", "70%"},
    {CMS "-XX:CMSInitiatingOccupancyFraction=70", "cms", "predict-start", "on"},
    {CMS "-XX:CMSInitiatingOccupancyFraction=0", "cms", "predict-start", "on"},
    {CMS "-XX:+UseCMSInitiatingOccupancyOnly -XX:CMSInitiatingOccupancyFraction=70", "cms",
     "predict-start", "off"},
    {"-XX:InitiatingHeapOccupancyPercent=45", "g1", "start-occupancy", "45%"},
    {"-XX:InitiatingHeapOccupancyPercent=45", "g1", "predict-start", "on"},
    {"-XX:-G1UseAdaptiveIHOP -XX:InitiatingHeapOccupancyPercent=45", "g1", "predict-start", "off"},
    {"-XX:G1NewSizePercent=10", "g1", "min-young-share", "10%"},
    {"-XX:G1HeapWastePercent=7", "g1", "waste", "7%"},
    {"-XX:G1MixedGCLiveThresholdPercent=70", "g1", "live-threshold", "70%"},
    {"-XX:MarkStackSize=4m", "g1", "mark-stack", "4M"},
    {"-verbose:gc", "g1", "print-log", "on"},
    {SERIAL "-XX:-UseSerialGC " CMS "-Xmx8m", "cms", "heap", "8M"},
    {"-XX:G1HeapRegionSize=1m", "g1", "block-size", "1M"},
    {"-XX:+DisableExplicitGC", "g1", "ignore-requests", "on"},
    {"-XX:+ExplicitGCInvokesConcurrent", "g1", "concurrent-requests", "on"},
    {"-XX:SoftRefLRUPolicyMSPerMB=0", "g1", "soft-idle", "0"},
    {"-XX:+PrintGCDetails -XX:-PrintGCDetails", "g1", "print-log", "off"},
    {"-XX:+PrintTenuringDistribution", "g1", "log-ages", "on"},
    {"-XX:+PrintTenuringDistribution", "g1", "print-log", "on"},
    {"-XX:-PrintTenuringDistribution", "g1", "print-log", "off"},
    {SERIAL "-XX:+HandlePromotionFailure", "serial", "max-age", "15"},
    {CMS "-XX:+UseCMSCompactAtFullCollection", "cms", "max-age", "6"},
    {"-XX:+UseZGC", "zgc", "fragmentation-limit", "25"},
    {"-XX:+UseShenandoahGC", "shenandoah", "garbage-threshold", "25"},
    {SERIAL "policy=hotspot", "serial", "new-ratio", "2"},
    {SERIAL "-XX:NewRatio=4 policy=hotspot", "serial", "new-ratio", "4"},
};

static lull_heap *create(const char *flags, lull_error *error) {
    return lull_heap_create(lull_collector_for(flags, "g1", error), flags, error);
}

static void each_flag_sets_its_option(void **state) {
    (void)state;
    for (const effect *e = effects; e < effects + LULL_COUNT_OF(effects); e++) {
        lull_error error;
        lull_heap *heap = create(e->flags, &error);
        if (!heap) {
            fail_msg("%s: %s", e->flags, error.message);
            return;
        }
        assert_string_equal(lull_collector_name(heap->collector), e->collector);
        const lull_option *option = lull_option_find(lull_heap_options(), e->option);
        if (!option) option = lull_option_find(lull_collector_options(heap->collector), e->option);
        uint64_t expected = 0;
        assert_true(lull_option_parse(option, e->value, &expected, NULL));
        if (lull_heap_option(heap, option) != expected)
            fail_msg("%s: %s is not %s", e->flags, e->option, e->value);
        assert_null(lull_heap_warning(heap));
        assert_true(lull_heap_destroy(heap, NULL));
    }
}

static void no_flag_is_left_out_above(void **state) {
    (void)state;
    for (const lull_hotspot_flag *flag = lull_hotspot_flags(); flag->name; flag++) {
        size_t uses = 0;
        for (size_t i = 0; i < LULL_COUNT_OF(effects); i++)
            uses += strstr(effects[i].flags, flag->name) != NULL;
        if (!uses && !lull_is_meaningless(flag)) fail_msg("%s has no test", flag->name);
    }
}

static void bad_flags_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"-XX:+UseSerailGC", "'-XX:+UseSerailGC'; did you mean 'UseSerialGC'"},
        {SERIAL CMS, "-XX:+UseSerialGC and -XX:+UseConcMarkSweepGC"},
        {"-Xms64m -Xmx32m", "-Xms64m and -Xmx32m"},
        {SERIAL "-XX:GCTimeRatio=9", "-XX:GCTimeRatio=9: serial does not use"},
    };
    for (size_t i = 0; i < LULL_COUNT_OF(cases); i++) {
        lull_error error = {LULL_OK};
        assert_null(create(cases[i][0], &error));
        assert_invalid(&error, cases[i][1]);
    }
}

static void without_a_flag_the_caller_chooses(void **state) {
    (void)state;
    assert_string_equal(lull_collector_name(lull_collector_for(NULL, "serial", NULL)), "serial");
    assert_string_equal(lull_collector_name(lull_collector_for("-Xmx8m", "cms", NULL)), "cms");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_flag_sets_its_option),
        cmocka_unit_test(no_flag_is_left_out_above),
        cmocka_unit_test(bad_flags_are_named),
        cmocka_unit_test(without_a_flag_the_caller_chooses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
