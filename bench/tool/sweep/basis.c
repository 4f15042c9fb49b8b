#include "basis.h"
#include "heap_search.h"
#include "tool/arguments/arguments.h"
#include <stdio.h>

/* A census collects far more often than a run does. */
enum { CENSUS_PATIENCE = 10 };

static uint64_t peak_live_data(json_t *settings, const char *what, uint64_t time_limit_ns) {
    fprintf(stderr, "measuring the live data of %s: ", what);
    set_text(settings, "census", "on");
    g_auto(GStrv) command = run_command(settings, 0);
    g_auto(child) ended =
        child_run(command, is_of_program(settings), CENSUS_PATIENCE * time_limit_ns);
    if (ended.outcome != OUTCOME_OK) {
        fprintf(stderr, "%s\n%s\n", outcome_names[ended.outcome], ended.message);
        quit(EXIT_SYSTEM, "the live data is not known, so give --heap as a size");
    }
    return MAX(count_at(ended.result, "peak_live_bytes"), 1);
}

static uint64_t minimum_heap(json_t *settings, const char *what, uint64_t time_limit_ns) {
    point *subject = point_new();
    json_object_update(subject->config, settings);
    json_object_update(subject->settings, settings);
    point_try(subject);
    heap_search search = {.repeat = 1, .precision = 1, .time_limit_ns = time_limit_ns};
    uint64_t bytes = heap_bounds_of(&search, subject).enough;
    point_free(subject);
    fprintf(stderr, "the minimum heap of %s: ", what);
    return bytes;
}

uint64_t basis_measure(heap_basis basis, const json_t *live_settings, uint64_t time_limit_ns) {
    g_autofree char *what = describe(live_settings);
    g_autoptr(json_t) settings = json_deep_copy(live_settings);
    set_text(settings, "collector", DEFAULT_COLLECTOR);
    uint64_t bytes =
        (basis == OF_LIVE_DATA ? peak_live_data : minimum_heap)(settings, what, time_limit_ns);
    fprintf(stderr, "%s\n", lull_format_size(bytes).text);
    return bytes;
}
