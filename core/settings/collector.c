/* Reading a collector's descriptor. */
#include <lull/kit/detail/words.h>
#include <lull/kit/heap.h>
#include <string.h>

const lull_collector *lull_collector_of(const lull_heap *heap) { return heap->collector; }

const char *lull_collector_name(const lull_collector *collector) { return collector->name; }

static const char *or_nothing(const char *text) { return text ? text : ""; }

const char *lull_collector_summary(const lull_collector *collector) {
    return or_nothing(collector->summary);
}

const char *lull_collector_pause_kinds(const lull_collector *collector) {
    return or_nothing(collector->pause_kinds);
}

const char *lull_collector_phases(const lull_collector *collector) {
    return or_nothing(collector->phases);
}

const lull_option *lull_collector_options(const lull_collector *collector) {
    static const lull_option none[] = {{0}};
    return collector->options ? collector->options : none;
}

bool lull_collector_reclaims(const lull_collector *collector) {
    return collector->reclaims_within != LULL_NEVER_RECLAIMS;
}

bool lull_collector_uses(const lull_collector *collector, const char *option) {
    if (strcmp(option, "policy") == 0) return collector->hotspot_defaults;
    return !lull_has_word(collector->unused_options, option);
}
