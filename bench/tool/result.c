#include "result.h"
#include <string.h>

static bool is_on(const json_t *options, const char *name) {
    const char *value = json_string_value(json_object_get(options, name));
    return value && strcmp(value, "on") == 0;
}

timeline *timeline_for(const run_result *result, uint64_t target_ns) {
    timeline *line = timeline_new(target_ns);
    line->keeps_all = result->plan->timeline;
    line->keeps_regions =
        !is_on(result->options, "map-heap") || is_on(result->options, "log-choices");
    return line;
}
