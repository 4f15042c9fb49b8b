/* The list of built-in collectors. CMake generates it from the folders here. */
#include "built_in.h"
#include <lull/kit/collector.h>

#define DECLARE(name) extern const lull_collector lull_##name;
#define ADDRESS(name) &lull_##name,

EACH_BUILT_IN(DECLARE)

static const lull_collector *const built_in[] = {EACH_BUILT_IN(ADDRESS) NULL};

const lull_collector *const *lull_collectors(void) { return built_in; }

const lull_collector *lull_collector_find(const char *name, lull_error *error) {
    if (name && lull_names_a_module(name)) return lull_collector_load(name, error);
    lull_suggestion suggestion = {.typed = name ? name : ""};
    for (const lull_collector *const *collector = built_in; *collector; collector++) {
        if (lull_names_match(suggestion.typed, (*collector)->name)) return *collector;
        lull_suggestion_offer(&suggestion, (*collector)->name);
    }
    lull_fail_unknown(error, "collector", &suggestion);
    return NULL;
}
