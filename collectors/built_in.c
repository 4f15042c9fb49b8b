/* The list of built-in collectors. CMake generates it from the folders here. */
#include "built_in.h"
#include <lull/hotspot.h>
#include <lull/kit/collector.h>
#include <lull/kit/detail/words.h>
#include <string.h>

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

/* NULL unless the word turns on a flag that chooses a collector, and that stays on. */
static const char *choosing_flag(const lull_word *word, const char *later) {
    const char *value = NULL;
    const lull_hotspot_flag *flag =
        lull_is_hotspot_flag(word->text) ? lull_hotspot_parse(word->text, &value, NULL) : NULL;
    bool chooses = flag && flag->form == LULL_FLAG_COLLECTOR && strcmp(value, "on") == 0;
    return chooses && !lull_is_overruled(flag, later) ? flag->name : NULL;
}

/* A flag alone means the collector that has the fewest others. */
static const lull_collector *with_flags(const char *first, const char *second) {
    const lull_collector *best = NULL;
    for (const lull_collector *const *each = built_in; *each; each++) {
        const char *flags = (*each)->hotspot_flags;
        if (lull_has_word(flags, first) && lull_has_word(flags, second) &&
            (!best || strlen(flags) < strlen(best->hotspot_flags)))
            best = *each;
    }
    return best;
}

const lull_collector *lull_collector_for(const char *options, const char *otherwise,
                                         lull_error *error) {
    const lull_collector *chosen = NULL;
    const char *first = NULL;
    for (lull_word word; lull_next_word(&options, &word);) {
        const char *flag = choosing_flag(&word, options);
        if (!flag || (chosen && lull_has_word(chosen->hotspot_flags, flag))) continue;
        if (!first) first = flag;
        if ((chosen = with_flags(first, flag))) continue;
        lull_fail(error, LULL_INVALID, "-XX:+%s and -XX:+%s choose two different collectors", first,
                  flag);
        return NULL;
    }
    return chosen ? chosen : lull_collector_find(otherwise, error);
}
