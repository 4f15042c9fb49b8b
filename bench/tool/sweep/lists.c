#include "lists.h"
#include "tool/program/plan.h"
#include <stdio.h>

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, 0, 0);
}

static bool is_numeric(const lull_option *option) {
    return option && option->type != LULL_OPTION_FLAG && option->type < LULL_OPTION_CHOICE;
}

static void note_if_ambiguous(const char *part, const lull_option *option) {
    static GHashTable *noted;
    if (!noted) noted = g_hash_table_new(NULL, NULL);
    if (matches("^[1-9]\\d?(,\\d{3})+$", part) &&
        g_hash_table_add(noted, (void *)g_intern_string(part)))
        fprintf(stderr, "lull: %s: '%s' is read as a list; write one number without commas\n",
                option->name, part);
}

/* No value starts with a zero and has more digits, so the commas of "100,000" mark thousands. */
static char *without_thousands(const char *list, const lull_option *option) {
    g_auto(GStrv) parts = g_regex_split_simple(",\\s+", list, 0, 0);
    for (char **part = parts; *part; part++) {
        if (!matches(",0\\d", *part)) {
            note_if_ambiguous(*part, option);
            continue;
        }
        if (!matches("^[1-9]\\d{0,2}(,\\d{3})+ ?[[:alpha:]]*$", *part))
            quit(EXIT_USAGE, "%s: '%s' may be one number or several; write each without commas",
                 option->name, *part);
        GString *digits = g_string_new(*part);
        g_string_replace(digits, ",", "", 0);
        g_free(*part);
        *part = g_string_free(digits, false);
    }
    return g_strjoinv(",", parts);
}

GStrv list_split(const char *list, const lull_option *option) {
    /* A topology may have a list of its own, as in "numa:2(indexes=0,2)". */
    const char *separator = ",(?![0-9,]*[0-9]\\))";
    if (option == stock_options) separator = ";"; /* Commas are OCAMLRUNPARAM's own. */
    g_autofree char *plain = is_numeric(option) ? without_thousands(list, option) : g_strdup(list);
    GStrv values = g_regex_split_simple(separator, plain, 0, 0);
    for (char **value = values; *value; value++)
        if (!*g_strstrip(*value)) quit(EXIT_USAGE, "'%s' has an empty item", list);
    return values;
}

GStrv list_items(const char *list, const lull_option *option, bool split) {
    return split && *list ? list_split(list, option) : g_strdupv((char *[]){(char *)list, NULL});
}
