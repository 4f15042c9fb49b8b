#include "scaled.h"
#include "tool/arguments/jvm_line.h"
#include "tool/program/plan.h"
#include "tool/sweep/basis.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A run has no time limit, so neither have those that size its heap. This is over ten days. */
#define NO_LIMIT_NS UINT64_C(1000000000000000)

/* Where the value begins in word `i`, if that is "--heap=value" or follows "--heap"; or NULL. */
static const char *heap_value_at(char **words, int i) {
    bool is_joined = g_str_has_prefix(words[i], "--");
    const char *flag = words[is_joined ? i : i - 1], *equals = strchr(flag, '=');
    if (!g_str_has_prefix(flag, "--") || is_joined != (equals != NULL)) return NULL;
    g_autofree char *name = g_strndup(flag + 2, strcspn(flag + 2, "="));
    if (!lull_names_match(name, "heap")) return NULL;
    return is_joined ? equals + 1 : words[i];
}

static void set_heap_value(char **words, int i, const char *value) {
    g_autofree char *old = words[i];
    words[i] = g_strdup_printf("%.*s%s", (int)(heap_value_at(words, i) - old), old, value);
}

static json_t *live_settings_of_program(int argc, char **words) {
    g_auto(program_plan) plan = program_plan_from_arguments(argc, words);
    json_t *settings = json_object();
    set_text(settings, "workload", plan.member ? plan.member->name : plan.path);
    if (!plan.member) {
        g_autofree char *quoted = quoted_for_shell(plan.words + 1);
        set_text(settings, "arguments", quoted);
        return settings;
    }
    for (const lull_option *option = plan.member->options; option->name; option++)
        set_text(settings, option->name, text_at(plan.options, option->name));
    return settings;
}

/* It reads the whole line, so that bad usage is found before anything is measured. */
static json_t *live_settings_of(char **typed) {
    g_auto(jvm_line) line = jvm_line_translate(typed);
    int argc = (int)g_strv_length(line.words);
    /* Parsing replaces and reorders the words. */
    g_autofree char **words = g_memdup2(line.words, ((size_t)argc + 1) * sizeof *words);
    if (names_a_program(argc, words)) return live_settings_of_program(argc, words);
    run_plan plan = plan_from_arguments(argc, words);
    json_t *settings = plan_live_settings(&plan);
    free(plan.heap_options);
    free(plan.settings);
    return settings;
}

int command_run_scaled(int argc, char **argv) {
    g_auto(GStrv) words = g_strdupv(argv);
    heap_multiple multiple = {0};
    int last = 0;
    for (int i = 1; i < argc && !g_str_equal(words[i], "--"); i++) {
        if (!heap_value_at(words, i)) continue;
        last = i;
        multiple = multiple_in(heap_value_at(words, i));
        if (multiple.factor > 0) set_heap_value(words, i, "auto");
    }
    if (multiple.factor > 0) {
        g_autoptr(json_t) settings = live_settings_of(words);
        uint64_t basis_bytes = basis_measure(multiple.basis, settings, NO_LIMIT_NS);
        g_autofree char *size = text_of("%" PRIu64, multiple_bytes(multiple, basis_bytes));
        set_heap_value(words, last, size);
    }
    return command_run(argc, words);
}
