#include "entries.h"
#include "lists.h"
#include "tool/arguments/modules.h"
#include "tool/program/plan.h"
#include "values.h"
#include <string.h>

typedef struct roster {
    const char *(*name_of)(const char *text);
    json_t *labels; /* From an entry's name to its label. */
} roster;

const lull_workload *workload_named(const char *text) {
    return find_workload(&(arguments){.operand = text,
                                      .collector_text = DEFAULT_COLLECTOR,
                                      .collector = collector_or_die(DEFAULT_COLLECTOR)},
                         false);
}

bool is_foreign(const char *collector) {
    return lull_names_a_module(collector) && g_file_test(collector, G_FILE_TEST_IS_REGULAR) &&
           !lull_collector_find(collector, NULL);
}

static const char *name_of_collector(const char *text) {
    if (is_stock(text)) return STOCK;
    if (!is_foreign(text)) return lull_collector_name(collector_or_die(text));
    g_autofree char *file = g_path_get_basename(text);
    if (g_str_has_suffix(file, ".so")) *strrchr(file, '.') = '\0';
    return g_intern_string(file);
}

static const char *name_of_workload(const char *text) {
    return suite_find(text) ? suite_find(text)->name : workload_named(text)->name;
}

static bool is_taken(json_t *labels, const char *name) {
    for (const lull_workload *const *each = lull_general_workloads; *each; each++)
        if (g_str_equal((*each)->name, name)) return true;
    return has_label(labels, name) || suite_find(name) || is_stock(name) ||
           (!lull_names_a_module(name) && lull_collector_find(name, NULL));
}

/* A module goes by its name, or, if something built in or listed before it has that name, by its
 * path as it was typed. */
static entry entry_named(roster *self, const char *text) {
    const char *name = self->name_of(text);
    bool is_module = lull_names_a_module(text);
    g_autofree char *key = is_module ? absolute_path(text) : g_strdup(name);
    if (!text_at(self->labels, key))
        set_text(self->labels, key, is_module && is_taken(self->labels, name) ? text : name);
    return (entry){g_intern_string(key), g_intern_string(text_at(self->labels, key))};
}

static entry entry_of_program(roster *self, char **words) {
    g_autofree char *path = find_program(*words), *name = g_path_get_basename(path);
    g_autofree char *quoted = quoted_for_shell(words + 1);
    if (!text_at(self->labels, path))
        set_text(self->labels, path, is_taken(self->labels, name) ? path : name);
    return (entry){g_intern_string(path), g_intern_string(text_at(self->labels, path)),
                   g_intern_string(quoted)};
}

static bool names_a_collector(const char *text) {
    if (lull_names_a_module(text)) return !load_workload(text, NULL);
    if (is_stock(text) || lull_collector_find(text, NULL)) return true;
    lull_suggestion suggestion = {.typed = text};
    for (const lull_workload *const *each = lull_general_workloads; *each; each++) {
        if (lull_names_match(text, (*each)->name)) return false;
        lull_suggestion_offer(&suggestion, (*each)->name);
    }
    if (suite_find(text)) return false;
    for (const suite_program *each = suite; each->name; each++)
        lull_suggestion_offer(&suggestion, each->name);
    for (const lull_collector *const *each = lull_collectors(); *each; each++)
        lull_suggestion_offer(&suggestion, lull_collector_name(*each));
    lull_error error;
    lull_fail_unknown(&error, "workload or collector", &suggestion);
    die(&error);
}

static void add_headed(roster *self, GArray *entries, const section *part) {
    bool wants_collectors = self->name_of == name_of_collector;
    if (part->program) {
        if (wants_collectors) return;
        entry program = entry_of_program(self, part->program);
        program.section = part;
        g_array_append_val(entries, program);
        return;
    }
    g_auto(GStrv) names = list_split(part->heading, NULL);
    for (char **name = names; *name; name++) {
        if (names_a_collector(*name) != names_a_collector(*names))
            quit(EXIT_USAGE, "[%s] has both workloads and collectors: give each kind a section",
                 part->heading);
        if (names_a_collector(*name) != wants_collectors) continue;
        entry headed = entry_named(self, *name);
        headed.section = part;
        g_array_append_val(entries, headed);
    }
}

/* Adds those of `headed` that have its name, or else the entry itself. */
static void add_listed(GArray *entries, entry listed, const GArray *headed) {
    guint before = entries->len;
    for (guint i = 0; i < headed->len; i++)
        if (g_array_index(headed, entry, i).name == listed.name)
            g_array_append_val(entries, g_array_index(headed, entry, i));
    if (entries->len == before) g_array_append_val(entries, listed);
}

/* Headings add to the file's list, but a list on the command line is the whole choice. */
static GArray *entries_of(roster *self, const request *given, const char *option, bool split) {
    g_autoptr(GArray) headed = g_array_new(false, false, sizeof(entry));
    for (guint i = 0; given->sections && i < given->sections->len; i++)
        add_headed(self, headed, given->sections->pdata[i]);
    GArray *entries = g_array_new(false, false, sizeof(entry));
    const char *list = text_at(given->own, option);
    g_auto(GStrv) items = list ? list_items(list, NULL, split) : NULL;
    for (char **item = items; item && *item; item++)
        add_listed(entries, entry_named(self, *item), headed);
    if (!text_at(given->typed, option)) g_array_append_vals(entries, headed->data, headed->len);
    return entries;
}

GArray *workload_entries(const request *given, bool split) {
    g_autoptr(json_t) labels = json_object();
    roster self = {name_of_workload, labels};
    GArray *entries = entries_of(&self, given, "workloads", split);
    if (!given->program) return entries;
    if (entries->len) quit(EXIT_USAGE, "give workloads or a program after '--', not both");
    entry program = entry_of_program(&self, given->program);
    return g_array_append_val(entries, program);
}

GArray *collector_entries(const request *given, bool split) {
    g_autoptr(json_t) labels = json_object();
    return entries_of(&(roster){name_of_collector, labels}, given, "collectors", split);
}
