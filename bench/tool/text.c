/* Putting text together, and keeping users' text from being read as anything else. */
#include "tool.h"
#include <glib.h>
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

char *with_home_folder(const char *text) {
    g_autoptr(GRegex) tilde = g_regex_new("(^|,\\s*)\\K~(?=/|,|$)", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(tilde, text, -1, 0, g_get_home_dir(), 0, NULL);
}

bool starts_an_option(const char *word) {
    return *word == '-' && !g_ascii_isdigit(word[1]) && word[1] != '.';
}

void print_plain(const char *text, FILE *out) {
    for (; *text; text++) fputc(g_ascii_iscntrl(*text) ? '?' : *text, out);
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
