#include "grid.h"
#include "entries.h"
#include "misfits.h"
#include "product.h"
#include "tool/arguments/jvm_line.h"
#include "tool/program/plan.h"

typedef struct grid {
    product shared;
    const char *jvm_flags;    /* Or NULL. */
    bool collector_is_listed; /* Otherwise a program keeps its own. */
    GPtrArray *points;
    json_t *configs; /* As keys: the digest of each point's, since sections may overlap. */
    json_t *known;   /* As keys: the options that some workload or collector has. */
} grid;

/* Returns the collector that they choose, or else the default one. */
static const char *check_jvm_flags(const char *flags) {
    g_auto(GStrv) words = NULL;
    g_autofree char *command = text_of("run %s", flags);
    if (!g_shell_parse_argv(command, NULL, &words, NULL))
        quit(EXIT_USAGE, "%s has an open quote", flags);
    lull_error error;
    const char *value = NULL;
    for (char **word = words + 1; *word; word++)
        if (!lull_hotspot_parse(*word, &value, &error)) die(&error);
    g_auto(jvm_line) line = jvm_line_translate(words);
    jvm_line_warn(&line);
    const lull_collector *chosen = lull_collector_for(flags, DEFAULT_COLLECTOR, &error);
    if (!chosen) die(&error);
    return lull_collector_name(chosen);
}

static point *pair_of(const grid *self, const entry *workload, const entry *collector) {
    point *pair = point_new();
    set_text(pair->config, "workload", workload->label);
    set_text(pair->config, "collector", collector->label);
    set_text(pair->settings, "workload", workload->name);
    set_text(pair->settings, "collector", collector->name);
    set_text(pair->live_settings, "workload", workload->name);
    if (self->jvm_flags) {
        set_text(pair->config, JVM_FLAGS, self->jvm_flags);
        set_text(pair->settings, JVM_FLAGS, self->jvm_flags);
    }
    if (workload->arguments) {
        if (*workload->arguments) set_text(pair->config, "arguments", workload->arguments);
        set_text(pair->settings, "arguments", workload->arguments);
        set_text(pair->live_settings, "arguments", workload->arguments);
    }
    if (!self->collector_is_listed && is_of_program(pair->settings)) {
        json_object_del(pair->settings, "collector");
        set_text(pair->config, "collector", "default");
    }
    return pair;
}

/* The command line wins, then the collector's section, the workload's, and the file's top. */
static json_t *lists_of(const request *given, const entry *workload, const entry *collector) {
    json_t *lists = json_object(), *list;
    const char *name;
    json_object_foreach (given->lists, name, list)
        if (text_at(given->typed, name)) json_object_set(lists, name, list);
    if (collector->section) json_object_update_missing(lists, collector->section->lists);
    if (workload->section) json_object_update_missing(lists, workload->section->lists);
    json_object_update_missing(lists, given->lists);
    return lists;
}

static void add_unless_present(grid *self, point *each) {
    g_autofree char *digest = digest_of_object(each->config);
    if (json_object_get(self->configs, digest)) {
        point_free(each);
        return;
    }
    json_object_set_new(self->configs, digest, json_null());
    g_ptr_array_add(self->points, each);
    refuse_too_many(self->points->len);
}

static void add_pair(grid *self, const entry *workload, const entry *collector) {
    point *pair = pair_of(self, workload, collector);
    g_autoptr(json_t) lists = lists_of(self->shared.given, workload, collector);
    g_autoptr(json_t) known = json_object();
    product of_pair = self->shared;
    of_pair.lists = lists;
    of_pair.known = known;
    g_autoptr(GPtrArray) points = points_of_pair(&of_pair, pair);
    g_ptr_array_set_free_func(points, NULL);
    for (guint i = 0; i < points->len; i++) add_unless_present(self, points->pdata[i]);
    json_object_update(self->known, known);
    if (workload->section) json_object_update(workload->section->known, known);
    if (collector->section) json_object_update(collector->section->known, known);
}

static void refuse_unless_known(const request *given, const char *typed, json_t *known,
                                const char *where) {
    static const char *const outputs[] = {"json", "gc-log", "trace", NULL};
    if (g_strv_contains(outputs, typed))
        quit(EXIT_USAGE, "--%s is for a single run, and %s does not pass it on", typed,
             given->syntax->command);
    lull_suggestion suggestion = {.typed = typed};
    const char *name;
    json_t *nothing;
    json_object_foreach (known, name, nothing) {
        if (lull_names_match(typed, name)) return;
        lull_suggestion_offer(&suggestion, name);
    }
    request_suggest(given, &suggestion);
    quit(EXIT_USAGE, "no workload or collector %s has the option '--%s'; did you mean '--%s'?",
         where, typed, suggestion.nearest);
}

/* A section that the command line has left out knows no option, and is not judged. */
static void refuse_unknown_options(const request *given, json_t *known) {
    const char *name;
    json_t *list;
    json_object_foreach (given->lists, name, list)
        refuse_unless_known(given, name, known, "listed");
    for (guint i = 0; given->sections && i < given->sections->len; i++) {
        const section *part = given->sections->pdata[i];
        if (!json_object_size(part->known)) continue;
        g_autofree char *where = text_of("in the runs of [%s]", part->heading);
        json_object_foreach (part->lists, name, list)
            refuse_unless_known(given, name, part->known, where);
    }
}

GPtrArray *grid_of(const request *given, bool split) {
    g_autoptr(json_t) labels = json_object(), withheld = json_object(), of_policies = json_object(),
                      configs = json_object(), known = json_object();
    const char *flags = text_at(given->own, JVM_FLAGS),
               *unlisted = flags ? check_jvm_flags(flags) : DEFAULT_COLLECTOR;
    g_autoptr(GArray) collectors = collector_entries(given, split);
    g_autoptr(GArray) workloads = workload_entries(given, split);
    if (!workloads->len)
        quit(EXIT_USAGE, "a sweep needs --workloads, as in --workloads=cache,ring");
    grid self = {{given, split, labels, withheld, of_policies}, flags,   collectors->len > 0,
                 g_ptr_array_new_with_free_func(point_free),    configs, known};
    if (!collectors->len) g_array_append_vals(collectors, &(entry){unlisted, unlisted}, 1);

    for (guint w = 0; w < workloads->len; w++)
        for (guint c = 0; c < collectors->len; c++)
            add_pair(&self, &g_array_index(workloads, entry, w),
                     &g_array_index(collectors, entry, c));
    refuse_unknown_options(given, known);
    for (guint i = 0; i < self.points->len; i++) point_try(self.points->pdata[i]);
    misfits_drop(self.points);
    return self.points;
}
