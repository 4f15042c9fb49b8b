#include "grid.h"
#include "lists.h"
#include "tool/arguments/jvm_line.h"
#include "tool/arguments/modules.h"
#include "tool/program/plan.h"
#include <stdio.h>
#include <string.h>

enum { MAX_POINTS = 100000, MAX_MULTIPLE = 1000 };

typedef struct grid {
    const request *given;
    bool split;
    json_t *known;    /* As keys: the options that some workload or collector in the lists has. */
    json_t *withheld; /* Likewise, those that stock does not get. */
    json_t *of_policies; /* Likewise, those that choose a policy or belong to a listed one. */
} grid;

/* The options that one workload under one collector has. */
typedef struct tables {
    const lull_option *run, *workload, *heap, *collector;
} tables;

static GStrv values_of(const grid *self, const char *list, const lull_option *option) {
    return self->split && *list ? list_split(list, option)
                                : g_strdupv((char *[]){(char *)list, NULL});
}

static const lull_workload *workload_named(const char *text) {
    return find_workload(&(arguments){.operand = text,
                                      .collector_text = DEFAULT_COLLECTOR,
                                      .collector = collector_or_die(DEFAULT_COLLECTOR)},
                         false);
}

/* A plug-in for another object model does not load here, though a program may take it. */
static bool is_foreign(const char *collector) {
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

static bool has_label(json_t *labels, const char *name) {
    const char *key;
    json_t *label;
    json_object_foreach (labels, key, label)
        if (g_str_equal(json_string_value(label), name)) return true;
    return false;
}

static bool is_taken(json_t *labels, const char *name) {
    for (const lull_workload *const *each = lull_general_workloads; *each; each++)
        if (g_str_equal((*each)->name, name)) return true;
    return has_label(labels, name) || suite_find(name) || is_stock(name) ||
           (!lull_names_a_module(name) && lull_collector_find(name, NULL));
}

/* From what `lull run` is given to what records say. A module goes by its name, or, if something
 * built in or listed before it has that name, by its path as it was typed. */
static json_t *labels_of(const grid *self, const char *list, const char *(*name_of)(const char *)) {
    json_t *labels = json_object();
    g_auto(GStrv) items = values_of(self, list, NULL);
    for (char **item = items; *item; item++) {
        const char *name = name_of(*item);
        bool is_module = lull_names_a_module(*item);
        g_autofree char *key = is_module ? absolute_path(*item) : text_of("%s", name);
        if (!text_at(labels, key))
            set_text(labels, key, is_module && is_taken(labels, name) ? *item : name);
    }
    return labels;
}

/* The 3.5 of "3.5x", or 0 if the text is no multiple. */
static double multiple_in(const lull_option *option, const char *text) {
    if (!g_str_equal(option->name, "heap") || !*text ||
        g_ascii_tolower(text[strlen(text) - 1]) != 'x')
        return 0;
    char *end = NULL;
    double multiple = g_ascii_strtod(text, &end);
    if (strlen(end) == 1 && multiple > 0 && multiple <= MAX_MULTIPLE) return multiple;
    quit(EXIT_USAGE, "heap: '%s' is no multiple above 0x and up to %dx", text, MAX_MULTIPLE);
}

/* Absolute, so that a printed command works from any folder. */
static char *input_file(const lull_option *option, const char *path) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        quit(EXIT_USAGE, "%s: '%s' is not a regular file", option->name, path);
    return absolute_path(path);
}

/* NULL unless the option chooses a policy, and the text is a path. */
static const lull_policy *module_chosen(const lull_option *option, const char *text) {
    lull_policy_kind kind = policy_kind_named(option->name);
    bool chooses = option->type == LULL_OPTION_POLICY && kind < LULL_POLICY_KINDS;
    return chooses ? policy_module_at(kind, text) : NULL;
}

static char *canonical(const lull_option *option, const char *text) {
    double multiple = multiple_in(option, text);
    if (multiple > 0) return text_of("%.15gx", multiple);
    uint64_t value = 0;
    lull_error error;
    if (!lull_option_parse(option, *text ? text : NULL, &value, &error)) die(&error);
    if (option->type == LULL_OPTION_PATH && value) return input_file(option, text);
    if (g_str_equal(option->name, "topology") && lull_topology_names_a_file(text))
        return input_file(option, text);
    if (module_chosen(option, text)) return absolute_path(text);
    if (option->type == LULL_OPTION_TEXT) return text_of("%s", text);
    return text_of("%s", lull_option_format(option, value).text);
}

/* A file goes by its path as it was typed, and a policy module as labels_of says. */
static const char *label_of(const lull_option *option, const char *typed, const char *value,
                            json_t *earlier) {
    const lull_policy *module = module_chosen(option, typed);
    if (!module) return g_path_is_absolute(value) ? typed : value;
    bool is_free =
        !has_label(earlier, module->name) && !g_strv_contains(option->choices, module->name);
    return is_free ? module->name : typed;
}

static void refuse_too_many(size_t count) {
    if (count > MAX_POINTS) quit(EXIT_USAGE, "the lists have over %d combinations", MAX_POINTS);
}

/* Replaces each point with one for each distinct value in the list. */
static GPtrArray *multiply(const grid *self, GPtrArray *points, const lull_option *option,
                           const char *list, bool shapes_live_data) {
    GPtrArray *product = g_ptr_array_new_with_free_func(point_free);
    g_autoptr(json_t) distinct = json_object();
    g_auto(GStrv) items = values_of(self, list, option);
    for (char **item = items; *item; item++) {
        g_autofree char *value = canonical(option, *item);
        if (!text_at(distinct, value))
            set_text(distinct, value, label_of(option, *item, value, distinct));
    }
    refuse_too_many(points->len * json_object_size(distinct));
    for (guint i = 0; i < points->len; i++) {
        const char *value;
        json_t *label;
        json_object_foreach (distinct, value, label) {
            point *next = point_copy(points->pdata[i]);
            json_object_set(next->config, option->name, label);
            set_text(next->settings, option->name, value);
            if (shapes_live_data) set_text(next->live_settings, option->name, value);
            if (g_str_equal(option->name, "heap")) next->multiple = multiple_in(option, value);
            g_ptr_array_add(product, next);
        }
    }
    g_ptr_array_unref(points);
    return product;
}

static const char *list_for(const grid *self, const lull_option *option) {
    const char *name;
    json_t *list;
    json_object_foreach (self->given->lists, name, list)
        if (lull_names_match(name, option->name)) return json_string_value(list);
    return NULL;
}

static bool shapes_live_data(const tables *has, const lull_option *table, const char *name) {
    static const char *const of_run[] = {"size", "warmup", "ops", "seed", "threads", NULL};
    return table == has->workload || (table == has->run && g_strv_contains(of_run, name));
}

static tables tables_of(const json_t *settings) {
    const char *workload = text_at(settings, "workload"),
               *collector = text_at(settings, "collector");
    if (!is_of_program(settings))
        return (tables){plan_options, workload_named(workload)->options, plan_heap_options(),
                        lull_collector_options(collector_or_die(collector))};
    tables has = {program_options, suite_find(workload) ? suite_find(workload)->options : NULL,
                  plan_heap_options()};
    if (is_stock(collector))
        has.collector = stock_options;
    else if (collector && !is_foreign(collector))
        has.collector = lull_collector_options(collector_or_die(collector));
    return has;
}

/* The tool itself holds its pauses against the target, and buffers them. */
static bool is_withheld_from_stock(grid *self, const char *name) {
    if (g_str_equal(name, "pause-target") || g_str_equal(name, "event-buffer")) return false;
    if (!json_object_get(self->withheld, name))
        fprintf(stderr, "lull: " STOCK " has no use for --%s, and runs without it\n", name);
    json_object_set_new(self->withheld, name, json_null());
    return true;
}

static bool is_the_tools(const char *name) {
    for (const lull_workload *const *each = lull_general_workloads; *each; each++)
        if ((*each)->options && lull_option_find((*each)->options, name)) return true;
    const lull_option *all[] = {plan_options, program_options, input_options, stock_options,
                                plan_heap_options()};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (lull_option_find(all[i], name)) return true;
    return false;
}

static GPtrArray *multiply_for_policy(grid *self, GPtrArray *points, const lull_option *option) {
    json_object_set_new(self->known, option->name, json_null());
    json_object_set_new(self->of_policies, option->name, json_null());
    const char *list = list_for(self, option);
    return list ? multiply(self, points, option, list, false) : points;
}

/* A module's options multiply only the points that have it, as a collector's do. */
static GPtrArray *multiply_by_modules(grid *self, GPtrArray *points, lull_policy_kind kind) {
    GPtrArray *product = g_ptr_array_new_with_free_func(point_free);
    for (guint i = 0; i < points->len; i++) {
        const lull_policy *module = point_policy(points->pdata[i], kind);
        request_refuse_names(self->given, module);
        GPtrArray *variants = g_ptr_array_new_with_free_func(point_free);
        g_ptr_array_add(variants, point_copy(points->pdata[i]));
        for (const lull_option *row = module ? module->options : NULL; row && row->name; row++)
            if (!text_at(((point *)points->pdata[i])->settings, row->name))
                variants = multiply_for_policy(self, variants, row);
        g_ptr_array_extend_and_steal(product, variants);
        refuse_too_many(product->len);
    }
    g_ptr_array_unref(points);
    return product;
}

/* A collector that is not known here may have any kind of policy, as the default one has. */
static GPtrArray *multiply_by_policies(grid *self, GPtrArray *points, bool collector_is_known) {
    const lull_option *choosers = lull_collector_options(collector_or_die(DEFAULT_COLLECTOR));
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++) {
        if (!collector_is_known)
            points = multiply_for_policy(self, points,
                                         lull_option_find(choosers, lull_policy_kind_name(kind)));
        points = multiply_by_modules(self, points, kind);
    }
    return points;
}

/* Its options are not known here, so it gets each list that may be one of them, as text. */
static GPtrArray *multiply_for_unknown_collector(grid *self, GPtrArray *points) {
    const char *name;
    json_t *list;
    json_object_foreach (self->given->lists, name, list) {
        if (is_the_tools(name) || json_object_get(self->of_policies, name)) continue;
        json_object_set_new(self->known, name, json_null());
        lull_option option = {name, LULL_OPTION_TEXT, .default_text = "none"};
        const char *text = json_string_value(list);
        points = multiply(self, points, &option, *text ? text : "on", false);
    }
    return points;
}

/* Only the options that this pair has multiply it, so another collector's make no duplicates. */
static GPtrArray *points_of_pair(grid *self, point *pair) {
    tables has = tables_of(pair->settings);
    GPtrArray *points = g_ptr_array_new_with_free_func(point_free);
    g_ptr_array_add(points, pair);
    const lull_option *all[] = {has.run, has.workload, has.heap, has.collector};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        for (const lull_option *option = all[i]; option && option->name; option++) {
            json_object_set_new(self->known, option->name, json_null());
            const char *list = list_for(self, option);
            if (!list || (has.collector == stock_options && all[i] == has.heap &&
                          is_withheld_from_stock(self, option->name)))
                continue;
            points =
                multiply(self, points, option, list, shapes_live_data(&has, all[i], option->name));
        }
    }
    points = multiply_by_policies(self, points, has.collector);
    return has.collector ? points : multiply_for_unknown_collector(self, points);
}

static void refuse_unless_known(const grid *self, const char *typed) {
    static const char *const outputs[] = {"json", "gc-log", "trace", NULL};
    if (g_strv_contains(outputs, typed))
        quit(EXIT_USAGE, "--%s is for a single run, and %s does not pass it on", typed,
             self->given->syntax->command);
    lull_suggestion suggestion = {.typed = typed};
    const char *name;
    json_t *nothing;
    json_object_foreach (self->known, name, nothing) {
        if (lull_names_match(typed, name)) return;
        lull_suggestion_offer(&suggestion, name);
    }
    request_suggest(self->given, &suggestion);
    quit(EXIT_USAGE, "no workload or collector listed has the option '--%s'; did you mean '--%s'?",
         typed, suggestion.nearest);
}

static char *quoted_for_shell(char **words) {
    GString *text = g_string_new(NULL);
    for (; *words; words++) {
        g_autofree char *quoted = g_shell_quote(*words);
        g_string_append_printf(text, "%s%s", quoted, words[1] ? " " : "");
    }
    return g_string_free(text, false);
}

static json_t *label_of_program(const request *given) {
    if (text_at(given->own, "workloads"))
        quit(EXIT_USAGE, "give workloads or a program after '--', not both");
    g_autofree char *path = find_program(*given->program), *name = g_path_get_basename(path);
    json_t *label = json_object();
    set_text(label, path, is_taken(label, name) ? path : name);
    return label;
}

static void set_arguments(point *pair, char **words) {
    g_autofree char *quoted = quoted_for_shell(words);
    if (*quoted) set_text(pair->config, "arguments", quoted);
    set_text(pair->settings, "arguments", quoted);
    set_text(pair->live_settings, "arguments", quoted);
}

static void leave_collector_to_program(point *pair) {
    json_object_del(pair->settings, "collector");
    set_text(pair->config, "collector", "default");
}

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

GPtrArray *grid_of(const request *given, bool split) {
    g_autoptr(json_t) known = json_object(), withheld = json_object(), of_policies = json_object();
    grid self = {given, split, known, withheld, of_policies};
    const char *listed = text_at(given->own, "collectors");
    const char *flags = text_at(given->own, JVM_FLAGS),
               *unlisted = flags ? check_jvm_flags(flags) : DEFAULT_COLLECTOR;
    g_autoptr(json_t) collectors = labels_of(&self, listed ? listed : unlisted, name_of_collector);
    g_autoptr(json_t) workloads =
        given->program ? label_of_program(given)
                       : labels_of(&self, text_at(given->own, "workloads"), name_of_workload);

    GPtrArray *points = g_ptr_array_new_with_free_func(point_free);
    const char *workload, *collector, *name;
    json_t *workload_label, *collector_label, *list;
    json_object_foreach (workloads, workload, workload_label) {
        json_object_foreach (collectors, collector, collector_label) {
            point *pair = point_new();
            json_object_set(pair->config, "workload", workload_label);
            json_object_set(pair->config, "collector", collector_label);
            set_text(pair->settings, "workload", workload);
            set_text(pair->settings, "collector", collector);
            set_text(pair->live_settings, "workload", workload);
            if (flags) set_text(pair->config, JVM_FLAGS, flags);
            if (flags) set_text(pair->settings, JVM_FLAGS, flags);
            if (given->program) set_arguments(pair, given->program + 1);
            if (!listed && is_of_program(pair->settings)) leave_collector_to_program(pair);
            g_ptr_array_extend_and_steal(points, points_of_pair(&self, pair));
            refuse_too_many(points->len);
        }
    }
    json_object_foreach (given->lists, name, list) refuse_unless_known(&self, name);
    for (guint i = 0; i < points->len; i++) point_try(points->pdata[i]);
    return points;
}
