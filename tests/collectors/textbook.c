/* `serial` with HotSpot's policy plays the scripts in data/hotspot, and must do at each collection
 * what the JVM's log says that Serial did. */
#include "support/shapes.h"
#include <lull/hotspot.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Above the JVM's own objects, and below the smallest array. */
#define TOLERANCE (2 * LULL_MIB)

enum { MOST_COLLECTIONS = 32, MOST_KEPT = 256, LINE = 256 };

typedef struct outcome {
    uint64_t threshold, desired_bytes, young_bytes, old_bytes;
} outcome;

typedef struct recording {
    char flags[LINE], script[LINE];
    outcome outcomes[MOST_COLLECTIONS];
    size_t count;
} recording;

static uint64_t number_after(const char *line, const char *text) {
    return strtoull(strstr(line, text) + strlen(text), NULL, 10);
}

static recording read_log(const char *name) {
    char line[4096];
    snprintf(line, sizeof line, TEST_DATA "/hotspot/%s.log", name);
    FILE *file = required(fopen(line, "r"), line);
    recording log = {0};
    assert_int_equal(fscanf(file, "flags %255[^\n] script %255[^\n]", log.flags, log.script), 2);
    while (log.count < MOST_COLLECTIONS && fgets(line, sizeof line, file)) {
        outcome *next = &log.outcomes[log.count];
        if (strstr(line, "Desired")) {
            next->desired_bytes = number_after(line, "size ");
            next->threshold = number_after(line, "new threshold ");
        }
        if (strstr(line, "DefNew:")) next->young_bytes = number_after(line, "->") * LULL_KIB;
        if (strstr(line, "Tenured:")) next->old_bytes = number_after(line, "->") * LULL_KIB;
        if (strstr(line, "Pause Young")) log.count++;
    }
    fclose(file);
    return log;
}

static void play(scene *s, char *script) {
    lull_root *kept = required(lull_frame_push(s->m, MOST_KEPT), "no room for the roots");
    for (char *step, *rest; (step = strsep(&script, " "));) {
        size_t bytes = strtoul(step + 1, &rest, 10) * LULL_MIB;
        for (size_t times = *rest ? strtoul(rest + 1, NULL, 10) : 1; times; times--) {
            lull_ref array = required(lull_alloc_array(s->m, s->blob, bytes), "out of memory");
            if (*step == 'k') lull_root_set(s->m, kept++, array);
        }
    }
}

static void assert_near(uint64_t bytes, uint64_t expected) {
    assert_in_range(bytes, lull_minus(expected, TOLERANCE), expected + TOLERANCE);
}

static void does_as_hotspot(void **state) {
    recording log = read_log(*state);
    assert_in_range(log.count, 2, MOST_COLLECTIONS - 1);
    scene *s = scene_open_bare(lull_collector_for(log.flags, "g1", NULL), "policy=hotspot log-ages",
                               log.flags);
    play(s, log.script);
    assert_int_equal(count_events(s, "young", "allocation"), log.count);
    assert_int_equal(collections(s).full, 0);
    const outcome *sizes = log.outcomes, *ages = log.outcomes;
    for (const lull_event *event = s->events; event < s->events + s->event_count; event++) {
        if (event->type == LULL_EVENT_PAUSE) {
            assert_near(event->pause.young_after, sizes->young_bytes);
            assert_near(event->pause.used_after - event->pause.young_after, sizes++->old_bytes);
        } else if (event->type == LULL_EVENT_AGES) {
            assert_int_equal(event->ages.desired_survivor_bytes, ages->desired_bytes);
            assert_int_equal(event->ages.threshold, ages++->threshold);
        }
    }
    assert_int_equal(ages - log.outcomes, log.count);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON("threshold", does_as_hotspot),         ON("threshold-zero", does_as_hotspot),
        ON("threshold-default", does_as_hotspot), ON("dynamic-age", does_as_hotspot),
        ON("target-survivor", does_as_hotspot),   ON("overflow", does_as_hotspot),
        ON("pretenure", does_as_hotspot),         ON("too-big-for-survivors", does_as_hotspot),
        ON("too-big-for-eden", does_as_hotspot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
