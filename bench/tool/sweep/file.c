/* Sweep files: their lines, their sections, and the files that they include. */
#include "request.h"
#include <string.h>

enum { MAX_NESTING = 8 };

typedef struct reader {
    request top;
    GPtrArray *sections;
} reader;

static void section_free(void *self) {
    section *old = self;
    g_free(old->heading);
    g_strfreev(old->program);
    json_decref(old->lists);
    json_decref(old->known);
    g_free(old);
}

static section *section_headed(const char *line) {
    if (!g_str_has_suffix(line, "]"))
        quit(EXIT_USAGE, "the heading '%s' does not end in ']'", line);
    g_autofree char *inside = g_strstrip(g_strndup(line + 1, strlen(line) - 2));
    if (!*inside) quit(EXIT_USAGE, "a heading names workloads or collectors, as [cache] does");
    section *self = g_new(section, 1);
    *self = (section){with_home_folder(inside), NULL, json_object(), json_object()};
    if (!g_str_has_prefix(inside, "--")) return self;
    if (!g_shell_parse_argv(inside + strlen("--"), NULL, &self->program, NULL))
        quit(EXIT_USAGE, "cannot take %s apart into a program and its arguments", line);
    for (char **word = self->program; *word; word++) {
        g_autofree char *typed = *word;
        *word = with_home_folder(typed);
    }
    return self;
}

static void add_to_section(const reader *self, const section *part, const char *line) {
    g_autoptr(json_t) own = json_object();
    request_add_line(&(request){self->top.syntax, NULL, own, part->lists}, line);
    if (json_object_size(own))
        quit(EXIT_USAGE,
             "'%s' is for the whole sweep, so put it above [%s] and every other heading", line,
             part->heading);
}

/* A '#' within a word, as in a path, starts no comment. */
static char *without_comment(char *line) {
    char *mark = strchr(line, '#');
    while (mark && mark > line && !g_ascii_isspace(mark[-1])) mark = strchr(mark + 1, '#');
    if (mark) *mark = '\0';
    return g_strstrip(line);
}

static GStrv lines_of(const char *path) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    g_autofree char *text = NULL;
    gsize length = 0;
    GError *error = NULL;
    if (!g_file_get_contents(path, &text, &length, &error))
        quit(EXIT_USAGE, "cannot read the sweep file: %s", error->message);
    if (!g_utf8_validate_len(text, length, NULL))
        quit(EXIT_USAGE, "%s is no sweep file: it is not UTF-8 text", path);
    size_t start = g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    return g_strsplit_set(text + start, "\r\n", -1);
}

/* NULL unless the line includes a file. That lies beside `path`, so that the two move together. */
static char *included_by(const char *line, const char *path) {
    g_auto(GStrv) parts = g_strsplit(line, "=", 2);
    if (!parts[1] || !lull_names_match(g_strstrip(parts[0]), "include")) return NULL;
    g_autofree char *name = with_home_folder(g_strstrip(parts[1]));
    g_autofree char *folder = g_path_get_dirname(path);
    char *included =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    if (!g_file_test(included, G_FILE_TEST_IS_REGULAR))
        quit(EXIT_USAGE, "%s includes %s, which is not a regular file", path, included);
    return included;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it.
static void read_file(reader *self, const char *path, unsigned nesting) {
    if (nesting > MAX_NESTING) quit(EXIT_USAGE, "%s includes itself, or is nested too deep", path);
    g_auto(GStrv) lines = lines_of(path);
    section *current = NULL;
    for (char **each = lines; *each; each++) {
        const char *line = without_comment(*each);
        if (!*line) continue;
        g_autofree char *included = included_by(line, path);
        if (included && current)
            quit(EXIT_USAGE, "put '%s' above [%s] and every other heading", line, current->heading);
        if (included) {
            read_file(self, included, nesting + 1);
        } else if (*line == '[') {
            current = section_headed(line);
            g_ptr_array_add(self->sections, current);
        } else if (current) {
            add_to_section(self, current, line);
        } else {
            request_add_line(&self->top, line);
        }
    }
}

void request_add_file(request *self, const char *path) {
    self->sections = g_ptr_array_new_with_free_func(section_free);
    reader file = {{self->syntax, NULL, json_object(), json_object()}, self->sections};
    read_file(&file, path, 0);
    json_object_update_missing(self->own, file.top.own);
    json_object_update_missing(self->lists, file.top.lists);
    request_clear(&file.top);
}
