/* Creating a heap, whose collector and options the environment or the tool may choose. */
#include <lull/hotspot.h>
#include <lull/kit/collector.h>
#include <lull/kit/detail/measuring.h>
#include <lull/kit/detail/words.h>
#include <lull/policy.h>
#include <stdlib.h>
#include <string.h>

/* A word of an option string, taken apart. */
typedef struct mention {
    lull_word word;
    const char *raw; /* With its quotes, and the separators before it. */
    size_t raw_length;
    const lull_hotspot_flag *flag; /* If it is one. */
    lull_word name;                /* Of the option that it sets. */
    const char *value;
} mention;

static bool next_mention(const char **text, mention *next) {
    *next = (mention){.raw = *text, .value = ""};
    if (!lull_next_word(text, &next->word)) return false;
    next->raw_length = (size_t)(*text - next->raw);
    const char *name = next->word.text + strspn(next->word.text, "-"), *equals = strchr(name, '=');
    if (lull_is_hotspot_flag(next->word.text)) {
        next->flag = lull_hotspot_parse(next->word.text, &next->value, NULL);
        name = next->flag && next->flag->option ? next->flag->option : "";
    } else if (equals) {
        next->value = equals + 1;
    }
    memcpy(next->name.text, name, strcspn(name, "="));
    return true;
}

static bool names_collector(const mention *each) {
    return lull_names_match(each->name.text, "collector");
}

static bool is_collector_flag(const mention *each) {
    return each->flag && each->flag->form == LULL_FLAG_COLLECTOR;
}

/* If both a name and a flag choose, creating the heap finds out whether they agree. */
static const lull_collector *chosen_by(const char *overrides, const lull_collector *otherwise,
                                       lull_error *error) {
    const lull_collector *chosen = otherwise;
    const char *rest = overrides;
    bool by_flag = false, by_name = false;
    for (mention each; chosen && next_mention(&rest, &each);) {
        by_flag |= is_collector_flag(&each) && strcmp(each.value, "on") == 0 &&
                   !lull_is_overruled(each.flag, rest);
        if (!names_collector(&each)) continue;
        by_name = true;
        if (each.word.length >= sizeof each.word.text) {
            lull_fail(error, LULL_INVALID, "the option '%.40s...' is over %zu characters",
                      each.word.text, sizeof each.word.text - 1);
            return NULL;
        }
        chosen = lull_collector_find(each.value, error);
    }
    return by_flag && !by_name ? lull_collector_for(overrides, NULL, error) : chosen;
}

static bool sets(const char *options, const char *name) {
    for (mention each; next_mention(&options, &each);)
        if (lull_names_match(each.name.text, name)) return true;
    return false;
}

/* A heap's first size was chosen for its maximum, and may not fit in another. */
static bool is_overridden(const mention *each, const char *overrides) {
    const char *name = each->name.text;
    return *name && (sets(overrides, name) ||
                     (lull_names_match(name, "initial-heap") && sets(overrides, "heap")));
}

static bool suits(const mention *each, const lull_collector *collector) {
    const char *only_with = each->flag ? each->flag->only_with : NULL;
    if (only_with && !lull_has_word(collector->hotspot_flags, only_with)) return false;
    const lull_option *option = lull_option_find(lull_heap_options(), each->name.text);
    if (!option) option = lull_option_find(lull_collector_options(collector), each->name.text);
    /* Any collector's pauses can be held against a target. */
    return option && (lull_collector_uses(collector, option->name) ||
                      strcmp(option->name, "pause-target") == 0);
}

static char *append(char *end, const mention *each) {
    *end++ = ' ';
    return mempcpy(end, each->raw, each->raw_length);
}

/* The word that chooses the policy whose own option `each` is; or else `each`. */
static mention with_its_policy(mention each, const char *options, const lull_collector *original) {
    for (mention other; next_mention(&options, &other);) {
        const lull_option *row =
            lull_option_find(lull_collector_options(original), other.name.text);
        const lull_policy *policy = row && row->type == LULL_OPTION_POLICY
                                        ? lull_policy_find(row->name, other.value, NULL)
                                        : NULL;
        if (policy && lull_option_find(lull_policy_options(policy), each.name.text)) return other;
    }
    return each;
}

/* An overridden option is left out, since it would contradict another name for itself. A policy's
 * own options stay or go with it. */
static void merge(char *end, const char *options, const char *overrides,
                  const lull_collector *original, const lull_collector *chosen) {
    const char *rest = options;
    for (mention each; next_mention(&rest, &each);) {
        mention decisive = original ? with_its_policy(each, options, original) : each;
        if (!is_overridden(&each, overrides) && !is_overridden(&decisive, overrides) &&
            (chosen == original || suits(&decisive, chosen)))
            end = append(end, &each);
    }
    for (mention each; next_mention(&overrides, &each);)
        if (!names_collector(&each)) end = append(end, &each);
    *end = '\0';
}

static lull_heap *create_overridden(const lull_collector *collector, const char *options,
                                    const char *overrides, lull_error *error) {
    const lull_collector *chosen = chosen_by(overrides, collector, error);
    if (!chosen) return NULL;
    /* Each word gains a space. */
    char *merged = malloc(2 * (strlen(options) + strlen(overrides)) + 1);
    if (!merged) {
        lull_fail(error, LULL_SYSTEM, "cannot get the memory for a heap's options");
        return NULL;
    }
    merge(merged, options, overrides, collector, chosen);
    lull_heap *heap = lull_heap_create_as_given(chosen, merged, error);
    free(merged);
    return heap;
}

/* Tells the tool, if there is one, of the heap or of why there is none. */
static lull_heap *reported(lull_heap *heap, lull_error *cause, lull_error *error) {
    if (heap && lull_measure(heap)) return heap;
    if (heap) lull_fail(cause, LULL_SYSTEM, "cannot get the memory to measure a heap");
    lull_heap_destroy(heap, NULL);
    lull_report_failure(cause);
    if (error) *error = *cause;
    return NULL;
}

static const char *or_nothing(const char *text) { return text ? text : ""; }

static const char *environment_options(void) { return or_nothing(secure_getenv("LULL_OPTIONS")); }

lull_heap *lull_heap_create(const lull_collector *collector, const char *options,
                            lull_error *error) {
    if (!collector) return NULL;
    lull_error cause = {LULL_OK};
    lull_heap *heap = lull_is_measured() ? create_overridden(collector, or_nothing(options),
                                                             environment_options(), &cause)
                                         : lull_heap_create_as_given(collector, options, &cause);
    return reported(heap, &cause, error);
}

lull_heap *lull_heap_create_from_environment(const char *default_collector,
                                             const char *default_options, lull_error *error) {
    lull_error cause = {LULL_OK};
    const lull_collector *collector =
        lull_collector_for(default_options, default_collector, &cause);
    lull_heap *heap =
        create_overridden(collector, or_nothing(default_options), environment_options(), &cause);
    return reported(heap, &cause, error);
}
