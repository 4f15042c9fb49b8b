#include "values.h"
#include "multiple.h"
#include "tool/arguments/policies.h"
#include "tool/program/plan.h"

bool has_label(json_t *labels, const char *name) {
    const char *key;
    json_t *label;
    json_object_foreach (labels, key, label)
        if (g_str_equal(json_string_value(label), name)) return true;
    return false;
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
    if (g_str_equal(option->name, "heap") && multiple_in(text).factor > 0)
        return multiple_text(multiple_in(text));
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

/* A file goes by its path as it was typed, and a policy module by its name if that is free. */
static const char *label_of(const lull_option *option, const char *typed, const char *value,
                            json_t *earlier) {
    const lull_policy *module = module_chosen(option, typed);
    if (!module) return g_path_is_absolute(value) ? typed : value;
    bool is_free =
        !has_label(earlier, module->name) && !g_strv_contains(option->choices, module->name);
    return is_free ? module->name : typed;
}

json_t *values_labelled(const lull_option *option, GStrv items, json_t *labels) {
    json_t *distinct = json_object();
    for (char **item = items; *item; item++) {
        g_autofree char *value = canonical(option, *item);
        if (!text_at(labels, value))
            set_text(labels, value, label_of(option, *item, value, labels));
        set_text(distinct, value, text_at(labels, value));
    }
    return distinct;
}
