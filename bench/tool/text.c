/* Putting text together, and keeping users' text from being read as anything else. */
#include "tool.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *text_of(const char *format, ...) {
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    return must_have(length < 0 ? NULL : text);
}

void print_for_shell(const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./+";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, stdout);
        return;
    }
    putchar('\'');
    for (; *word; word++) {
        if (*word == '\'') fputs("'\\'", stdout);
        putchar(*word);
    }
    putchar('\'');
}
