/* The option string of lull_heap_create. */
#include "heap/heap.h"
#include <lull/hotspot.h>
#include <string.h>

static void warn_of_meaningless(lull_heap *heap, const lull_word *word) {
    lull_error *warning = lull_warning_of(heap), before = *warning;
    lull_fail(warning, LULL_INVALID, "%s %.60s",
              before.status ? before.message : "these flags have no meaning here:", word->text);
}

static bool apply_flag(lull_heap *heap, const lull_word *word, const char *later,
                       lull_error *error) {
    const lull_collector *collector = heap->collector;
    const char *value = NULL;
    const lull_hotspot_flag *flag = lull_hotspot_parse(word->text, &value, error);
    if (!flag) return false;
    if (lull_is_meaningless(flag)) {
        warn_of_meaningless(heap, word);
        return true;
    }
    if (flag->form == LULL_FLAG_COLLECTOR)
        return lull_is_overruled(flag, later) ||
               lull_has_word(collector->hotspot_flags, flag->name) == (strcmp(value, "on") == 0) ||
               lull_fail(error, LULL_INVALID, "%s contradicts the choice of the collector %s",
                         word->text, collector->name);
    const lull_option *option = lull_setting_named(heap, flag->option);
    if (!option || (flag->only_with && !lull_has_word(collector->hotspot_flags, flag->only_with)))
        return lull_fail_unused(heap, word, error);
    return flag->form == LULL_FLAG_ALWAYS_ON ||
           lull_setting_give(heap, (lull_mention){NULL, option, flag, *word}, value, error);
}

/* Cuts "--name=value" in two. */
static const lull_option *option_in(const lull_heap *heap, lull_word *word, char **value,
                                    lull_error *error) {
    *value = word->text + strspn(word->text, "-");
    lull_suggestion suggestion = {.typed = strsep(value, "=")};
    const lull_option *option = lull_setting_named(heap, suggestion.typed);
    if (option) return option;
    lull_settings_offer(heap, &suggestion);
    lull_fail_unknown(error, "option", &suggestion);
    return NULL;
}

static bool apply_word(lull_heap *heap, const lull_word *word, const char *later,
                       lull_error *error) {
    if (word->length >= sizeof word->text)
        return lull_fail(error, LULL_INVALID, "the option '%.40s...' is over %zu characters",
                         word->text, sizeof word->text - 1);
    if (lull_is_hotspot_flag(word->text)) return apply_flag(heap, word, later, error);
    lull_word parts = *word;
    char *value = NULL;
    const lull_option *option = option_in(heap, &parts, &value, error);
    return option &&
           lull_setting_give(heap, (lull_mention){NULL, option, NULL, *word}, value, error);
}

static bool change_defaults(lull_heap *heap, const char *text, lull_error *error) {
    for (lull_word word; lull_next_word(&text, &word);) {
        char *value = NULL;
        const lull_option *option = option_in(heap, &word, &value, error);
        if (option && lull_option_is_text(option))
            return lull_fail(error, LULL_INVALID, "%s cannot have another default", option->name);
        if (!option || (!lull_option_given(heap, option->name) &&
                        !lull_option_parse(option, value, lull_setting_place(heap, option), error)))
            return false;
    }
    return true;
}

/* They come first, since they bring options of their own. Another fault waits for its turn. */
static bool choose_policies(lull_heap *heap, const char *text, lull_error *error) {
    for (lull_word word; lull_next_word(&text, &word);) {
        lull_word parts = word;
        char *value = NULL;
        const lull_option *option = option_in(heap, &parts, &value, NULL);
        if (option && option->type == LULL_OPTION_POLICY && !apply_word(heap, &word, text, error))
            return false;
    }
    return lull_policies_init(heap, error);
}

bool lull_options_apply(lull_heap *heap, const char *text, lull_error *error) {
    if (!lull_settings_init(heap, error) || !choose_policies(heap, text, error)) return false;
    for (lull_word word; lull_next_word(&text, &word);)
        if (!apply_word(heap, &word, text, error)) return false;
    for (const lull_mention *each = lull_newest_mention(heap); each; each = each->next)
        if (each->flag &&
            (each->flag->form == LULL_FLAG_VALUE || *lull_setting_place(heap, each->option)) &&
            !change_defaults(heap, each->flag->implies, error))
            return false;
    return heap->settings.policy == LULL_POLICY_LULL ||
           change_defaults(heap, heap->collector->hotspot_defaults, error);
}
