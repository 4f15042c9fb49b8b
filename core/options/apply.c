/* The option string of lull_heap_create. */
#include "heap/runtime.h"
#include <string.h>

static const char separators[] = " \t\r\n,";

static bool store(const lull_option_target *target, const lull_option *option, const char *text,
                  lull_error *error) {
    return lull_option_parse(option, text, (uint64_t *)((char *)target->values + option->offset),
                             error);
}

static bool apply_one(const lull_option_target *targets, size_t count, char *word,
                      lull_error *error) {
    char *value = word + strspn(word, "-");
    lull_suggestion suggestion = {.typed = strsep(&value, "=")};
    for (const lull_option_target *target = targets; target < targets + count; target++) {
        const lull_option *option = lull_option_find(target->table, suggestion.typed);
        if (option) return store(target, option, value, error);
        for (option = target->table; option->name; option++)
            lull_suggestion_offer(&suggestion, option->name);
    }
    return lull_fail_unknown(error, "option", &suggestion);
}

bool lull_options_apply(const lull_option_target *targets, size_t count, const char *text,
                        lull_error *error) {
    for (const lull_option_target *target = targets; target < targets + count; target++)
        for (const lull_option *option = target->table; option->name; option++)
            if (!store(target, option, option->default_text, error)) return false;

    while (text && *(text += strspn(text, separators))) {
        char word[256] = "";
        size_t length = strcspn(text, separators);
        if (length >= sizeof word)
            return lull_fail(error, LULL_INVALID, "the option '%.40s...' is over %zu characters",
                             text, sizeof word - 1);
        memcpy(word, text, length);
        if (!apply_one(targets, count, word, error)) return false;
        text += length;
    }
    return true;
}
