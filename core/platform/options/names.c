/* Matching the names that people type. */
#include <ctype.h>
#include <lull/kit/base.h>
#include <string.h>

enum { MAX_COMPARED = 48 };

static int folded(char c) { return c == '_' ? '-' : tolower((unsigned char)c); }

static const char *skip_space(const char *text) {
    while (isspace((unsigned char)*text)) text++;
    return text;
}

bool lull_names_match(const char *typed, const char *name) {
    for (typed = skip_space(typed); *name && folded(*typed) == folded(*name); name++) typed++;
    return !*name && !*skip_space(typed);
}

const lull_option *lull_option_find(const lull_option *table, const char *name) {
    for (; table->name; table++)
        if (lull_names_match(name, table->name)) return table;
    return NULL;
}

/* Edit distance, in which swapping two neighbours is one edit. */
static size_t edits_between(const char *a, const char *b) {
    size_t rows = strnlen(a, MAX_COMPARED), columns = strnlen(b, MAX_COMPARED);
    size_t edits[MAX_COMPARED + 1][MAX_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) edits[i][0] = i;
    for (size_t j = 0; j <= columns; j++) edits[0][j] = j;
    for (size_t i = 1; i <= rows; i++) {
        for (size_t j = 1; j <= columns; j++) {
            size_t best = lull_min(lull_min(edits[i - 1][j], edits[i][j - 1]) + 1,
                                   edits[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) &&
                folded(a[i - 2]) == folded(b[j - 1]))
                best = lull_min(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[rows][columns];
}

void lull_suggestion_offer(lull_suggestion *suggestion, const char *name) {
    const char *typed = suggestion->typed;
    /* Part of a name, or a name with more around it, is nearer than any misspelling. */
    bool contained = strlen(typed) > 1 && (strcasestr(name, typed) || strcasestr(typed, name));
    size_t distance = edits_between(typed, name) * (contained ? 1 : 8);
    if (suggestion->nearest && distance >= suggestion->distance) return;
    suggestion->nearest = name;
    suggestion->distance = distance;
}

bool lull_fail_unknown(lull_error *error, const char *what, const lull_suggestion *suggestion) {
    if (!suggestion->nearest)
        return lull_fail(error, LULL_INVALID, "unknown %s '%.60s'", what, suggestion->typed);
    return lull_fail(error, LULL_INVALID, "unknown %s '%.60s'; did you mean '%s'?", what,
                     suggestion->typed, suggestion->nearest);
}
