/* The words of an option string. */
#ifndef LULL_KIT_WORDS_H
#define LULL_KIT_WORDS_H

#include <lull/kit/base.h>

typedef struct lull_word {
    char text[256]; /* Cut short if it is longer. */
    size_t length;
} lull_word;

/* Takes the next word off an option string or a list of names, which may be NULL. */
bool lull_next_word(const char **text, lull_word *word);
bool lull_has_word(const char *words, const char *name);

#endif
