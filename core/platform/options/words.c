/* Cutting an option string into words. */
#include <ctype.h>
#include <lull/kit/detail/words.h>
#include <string.h>

static const char separators[] = " \t\r\n,";

/* No name starts with a digit, so a comma before one is inside a list. Two flags have lists too. */
static bool ends_word(const char *start, const char *at) {
    if (*at != ',') return strchr(separators, *at);
    return !isdigit((unsigned char)at[1]) && strncmp(start, "-Xlog:", 6) != 0 &&
           strncmp(start, "-D", 2) != 0;
}

bool lull_next_word(const char **text, lull_word *word) {
    if (!*text) return false;
    *text += strspn(*text, separators);
    const char *start = *text, *at = start;
    *word = (lull_word){0};
    for (char quote = 0; *at && (quote || !ends_word(start, at)); at++) {
        if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = (char)(quote ? 0 : *at);
            continue;
        }
        if (!quote && *at == '\\' && at[1]) at++;
        if (++word->length < sizeof word->text) word->text[word->length - 1] = *at;
    }
    *text = at;
    return at > start;
}

bool lull_has_word(const char *words, const char *name) {
    for (lull_word word; lull_next_word(&words, &word);)
        if (strcmp(word.text, name) == 0) return true;
    return false;
}
