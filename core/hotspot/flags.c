/* Reading one of HotSpot's flags. */
#include <lull/hotspot.h>
#include <lull/kit/detail/words.h>
#include <stdio.h>
#include <string.h>

/* Whether the row is of a flag that is written without -XX:. */
static bool is_plain(const lull_hotspot_flag *flag) {
    return flag->form == LULL_FLAG_SIZE || flag->form == LULL_FLAG_PREFIX ||
           flag->form == LULL_FLAG_WORD;
}

/* A property's D has no other letter to tell it from an option that has lost a dash. */
static bool matches_plain(const char *word, const lull_hotspot_flag *flag) {
    if (flag->form == LULL_FLAG_WORD) return strcasecmp(word + 1, flag->name) == 0;
    return (flag->name[1] ? strncasecmp : strncmp)(word + 1, flag->name, strlen(flag->name)) == 0;
}

static const lull_hotspot_flag *find_plain(const char *word) {
    for (const lull_hotspot_flag *flag = lull_hotspot_flags(); *word == '-' && flag->name; flag++)
        if (is_plain(flag) && matches_plain(word, flag)) return flag;
    return NULL;
}

bool lull_is_hotspot_flag(const char *word) {
    return strncasecmp(word, "-X", 2) == 0 || find_plain(word);
}

static const lull_hotspot_flag *parse_plain(const char *word, const char **value,
                                            lull_error *error) {
    const lull_hotspot_flag *flag = find_plain(word);
    if (!flag) {
        lull_fail(error, LULL_INVALID,
                  "unknown flag '%.60s'; lull has -Xms, -Xmx, -Xmn, -Xlog: and -XX:", word);
        return NULL;
    }
    *value = flag->form == LULL_FLAG_WORD ? "on" : word + 1 + strlen(flag->name);
    *value += **value == '=';
    return flag;
}

bool lull_is_overruled(const lull_hotspot_flag *flag, const char *later_options) {
    const char *value = NULL;
    for (lull_word word; lull_next_word(&later_options, &word);)
        if (lull_is_hotspot_flag(word.text) && lull_hotspot_parse(word.text, &value, NULL) == flag)
            return true;
    return false;
}

static const lull_hotspot_flag *find(const char *word, const char *name, lull_error *error) {
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(name, "="), name);
    lull_suggestion suggestion = {.typed = typed};
    for (const lull_hotspot_flag *flag = lull_hotspot_flags(); flag->name; flag++) {
        if (is_plain(flag)) continue;
        if (lull_names_match(typed, flag->name)) return flag;
        lull_suggestion_offer(&suggestion, flag->name);
    }
    lull_fail(error, LULL_INVALID, "unknown flag '%.80s'; did you mean '%s'?", word,
              suggestion.nearest);
    return NULL;
}

const lull_hotspot_flag *lull_hotspot_parse(const char *word, const char **value,
                                            lull_error *error) {
    static const char prefix[] = "-XX:";
    if (strncasecmp(word, prefix, strlen(prefix)) != 0) return parse_plain(word, value, error);
    const char *name = word + strlen(prefix), *equals = strchr(name, '=');
    bool on = *name == '+', has_sign = on || *name == '-';
    const lull_hotspot_flag *flag = find(word, name + has_sign, error);
    if (!flag) return NULL;
    if (flag->form == LULL_FLAG_VALUE && equals && !has_sign) {
        *value = equals + 1;
        return flag;
    }
    if (flag->form == LULL_FLAG_VALUE)
        lull_fail(error, LULL_INVALID, "%.80s: write -XX:%s=VALUE", word, flag->name);
    else if (equals || !has_sign)
        lull_fail(error, LULL_INVALID, "%.80s: write -XX:+%s or -XX:-%s", word, flag->name,
                  flag->name);
    else if (flag->form == LULL_FLAG_ALWAYS_ON && !on)
        lull_fail(error, LULL_INVALID, "%.80s: this is always on in lull", word);
    else {
        *value = on != (flag->form == LULL_FLAG_INVERSE) ? "on" : "off";
        return flag;
    }
    return NULL;
}
