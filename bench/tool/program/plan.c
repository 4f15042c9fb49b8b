#include "plan.h"
#include <inttypes.h>
#include <string.h>

const lull_option program_options[] = {
    {"show-output", LULL_OPTION_FLAG, 0, "on", 0, 1,
     "Pass the program's standard output on; with --json, to standard error"},
    {"digest-output", LULL_OPTION_FLAG, 0, "on", 0, 1,
     "Count the output in the checksum. Turn it off for a program that prints times"},
    {0},
};

/* A command line, taken apart. */
typedef struct typed_line {
    GPtrArray *mentions; /* "name", "name=value", or one of HotSpot's flags. */
    const char *operand, *surplus;
    char **program; /* The words after "--", or NULL. */
    bool asks_for_help;
} typed_line;

bool is_flag_of_run(const char *name) {
    const lull_option *option = lull_option_find(plan_options, name);
    if (!option) option = lull_option_find(program_options, name);
    if (!option) option = lull_option_find(plan_heap_options(), name);
    for (const lull_collector *const *each = lull_collectors(); *each && !option; each++)
        option = lull_option_find(lull_collector_options(*each), name);
    return option && option->type == LULL_OPTION_FLAG;
}

static typed_line take_apart(int argc, char **argv) {
    typed_line line = {g_ptr_array_new_with_free_func(g_free)};
    for (int i = 1; i < argc && !line.program; i++) {
        const char *word = argv[i], *name = word + strspn(word, "-");
        if (g_str_equal(word, "--"))
            line.program = argv + i + 1;
        else if (g_str_equal(word, "--help") || g_str_equal(word, "-h"))
            line.asks_for_help = true;
        else if (*word != '-')
            *(line.operand ? &line.surplus : &line.operand) = word;
        else if (lull_is_hotspot_flag(word))
            g_ptr_array_add(line.mentions, g_strdup(word));
        else if (strchr(word, '=') || i + 1 == argc || starts_an_option(argv[i + 1]) ||
                 is_flag_of_run(name))
            g_ptr_array_add(line.mentions, g_strdup(name));
        else
            g_ptr_array_add(line.mentions, g_strconcat(name, "=", argv[++i], NULL));
    }
    return line;
}

bool names_a_program(int argc, char **argv) {
    typed_line line = take_apart(argc, argv);
    g_ptr_array_unref(line.mentions);
    return !line.asks_for_help && (line.program || suite_find(line.operand));
}

char *find_program(const char *typed) {
    g_autofree char *found = g_find_program_in_path(typed);
    if (found) return g_canonicalize_filename(found, NULL);
    quit(EXIT_USAGE, "cannot run '%s': %s", typed,
         !g_file_test(typed, G_FILE_TEST_EXISTS) ? "there is no such program"
         : strchr(typed, '/')                    ? "it is not an executable file"
                                                 : "start a path in this folder with ./");
}

char *executable_for(const suite_program *member, const char *typed, const char *collector) {
    g_autofree char *path = member ? suite_path(member) : find_program(typed);
    if (member && !path)
        quit(EXIT_USAGE, "%s is not built. Install Debian's %s, and build lull again", member->name,
             member->packages);
    if (!is_stock(collector)) return g_steal_pointer(&path);
    char *stock = g_strconcat(path, "." STOCK, NULL);
    if (g_file_test(stock, G_FILE_TEST_IS_EXECUTABLE)) return stock;
    quit(EXIT_USAGE,
         "--collector=" STOCK " runs %s, which does not exist. Link the same objects without lull, "
         "and with its probe, which is lull-stock.o in lull's library folder:\n"
         "    ocamlfind ocamlopt OBJECTS... LIBRARY_FOLDER/lull-stock.o -o %s",
         stock, stock);
}

static uint64_t value_of(const lull_option *option, const char *text) {
    uint64_t value = 0;
    lull_error error;
    if (!lull_option_parse(option, text, &value, &error)) die(&error);
    return value;
}

static void set_in_force(program_plan *plan, const lull_option *option, const char *text) {
    lull_text formatted = lull_option_format(option, value_of(option, text));
    set_text(plan->options, option->name, option->type == LULL_OPTION_TEXT ? text : formatted.text);
}

static uint64_t in_force(const program_plan *plan, const lull_option *table, const char *name) {
    return value_of(lull_option_find(table, name), text_at(plan->options, name));
}

static const lull_option *run_option(const char *name) {
    return lull_option_find(plan_options, name);
}

static const lull_option *heap_option(const char *name) {
    return lull_option_find(plan_heap_options(), name);
}

/* Gives each option that the tool itself takes its default, and returns their rows. */
static GPtrArray *own_options(program_plan *plan) {
    GPtrArray *rows = g_ptr_array_new();
    bool stock = is_stock(plan->run.collector_text);
    g_ptr_array_add(rows, (void *)run_option("json"));
    g_ptr_array_add(rows, (void *)run_option("timeline"));
    g_ptr_array_add(rows, (void *)heap_option("event-buffer"));
    if (stock) g_ptr_array_add(rows, (void *)heap_option("pause-target"));
    const lull_option *tables[] = {program_options, plan->member ? plan->member->options : NULL,
                                   stock ? stock_options : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const lull_option *option = tables[i]; option && option->name; option++)
            g_ptr_array_add(rows, (void *)option);
    for (guint i = 0; i < rows->len; i++) {
        const lull_option *option = rows->pdata[i];
        set_in_force(plan, option, option->default_text);
    }
    return rows;
}

/* The place of an option whose value is a name or a path; NULL for any other. */
static char **text_named(program_plan *plan, const char *name) {
    const char **place = lull_names_match(name, "collector") ? &plan->run.collector_text
                         : lull_names_match(name, "gc-log")  ? &plan->run.gc_log_path
                         : lull_names_match(name, "trace")   ? &plan->run.trace_path
                                                             : NULL;
    return (char **)place;
}

static void take_texts(program_plan *plan, const GPtrArray *mentions) {
    for (guint i = 0; i < mentions->len; i++) {
        g_auto(GStrv) parts = g_strsplit(mentions->pdata[i], "=", 2);
        if (!parts[0]) quit(EXIT_USAGE, "a dash alone names no option");
        char **place = text_named(plan, parts[0]);
        if (!place) continue;
        if (!parts[1] || !*parts[1]) quit(EXIT_USAGE, "--%s needs a value", parts[0]);
        g_free(*place);
        *place = g_strdup(parts[1]);
    }
}

static void refuse_if_not_the_heaps(const program_plan *plan, const char *name) {
    if (run_option(name) || lull_option_find(input_options, name) ||
        lull_names_match(name, "path-to"))
        quit(EXIT_USAGE, "--%s is an option of other workloads, not of %s", name,
             plan->member ? plan->member->name : "a program");
    if (lull_option_find(stock_options, name))
        quit(EXIT_USAGE, "--%s is an option of --collector=" STOCK, name);
    if (is_stock(plan->run.collector_text))
        quit(EXIT_USAGE, "%s: " STOCK " is OCaml's own collector, and is set with --ocamlrunparam",
             name);
}

static void pass_on(GString *passed, const char *word) {
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(passed, "%s%s", passed->len ? " " : "", quoted);
}

/* A module's path is made absolute, since the program may change its folder first. */
static void pass_on_choice(GString *passed, const char *option, const char *text) {
    g_autofree char *name =
        strchr(text, '/') ? g_canonicalize_filename(text, NULL) : g_strdup(text);
    g_autofree char *word = g_strconcat(option, "=", name, NULL);
    pass_on(passed, word);
}

/* The tool would keep an option of one of these names from the program. */
static void refuse_own_names(const program_plan *plan, const lull_policy *policy) {
    static const char *const texts[] = {"collector", "gc-log", "trace", "path-to", "help"};
    const lull_option *tables[] = {plan_options, program_options, input_options, stock_options};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        policy_refuse_name(policy, texts[i], "lull run");
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        policy_refuse_names(policy, tables[i], "lull run");
    if (plan->member) policy_refuse_names(policy, plan->member->options, plan->member->name);
}

static void take_policies(program_plan *plan, const GPtrArray *mentions) {
    for (guint i = 0; i < mentions->len; i++) {
        g_auto(GStrv) parts = g_strsplit(mentions->pdata[i], "=", 2);
        lull_policy_kind kind = policy_kind_named(parts[0]);
        if (kind < LULL_POLICY_KINDS)
            plan->run.policies.of[kind] = policy_module_at(kind, parts[1]);
    }
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++)
        refuse_own_names(plan, plan->run.policies.of[kind]);
}

static void take_options(program_plan *plan, const GPtrArray *mentions) {
    g_autoptr(GPtrArray) own = own_options(plan);
    GString *passed = g_string_new(NULL);
    const char *collector = plan->run.collector_text;
    if (collector && !is_stock(collector)) pass_on_choice(passed, "collector", collector);
    for (guint i = 0; i < mentions->len; i++) {
        g_auto(GStrv) parts = g_strsplit(mentions->pdata[i], "=", 2);
        bool is_taken = text_named(plan, parts[0]);
        for (guint row = 0; row < own->len && !is_taken; row++) {
            const lull_option *option = own->pdata[row];
            is_taken = lull_names_match(parts[0], option->name);
            if (is_taken) set_in_force(plan, option, parts[1]);
        }
        if (is_taken) continue;
        refuse_if_not_the_heaps(plan, parts[0]);
        if (parts[1] && policy_kind_named(parts[0]) < LULL_POLICY_KINDS)
            pass_on_choice(passed, parts[0], parts[1]);
        else
            pass_on(passed, mentions->pdata[i]);
    }
    plan->run.heap_options = g_string_free(passed, false);
}

static GStrv words_of_member(const program_plan *plan) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, plan->path);
    const lull_option *table = plan->member->options;
    for (const lull_option *option = table; option->name; option++) {
        uint64_t value = in_force(plan, table, option->name);
        g_autofree char *word = option->choices ? g_strdup(option->choices[value])
                                                : text_of("--%s=%" PRIu64, option->name, value);
        if (value != LULL_AUTO) g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

static void refuse_unless_one_program(const typed_line *line) {
    if (line->surplus) quit(EXIT_USAGE, "unexpected '%s' after '%s'", line->surplus, line->operand);
    if (line->program && line->operand)
        quit(EXIT_USAGE, "give '%s' or a program after '--', not both", line->operand);
    if (line->program && !*line->program) quit(EXIT_USAGE, "name a program after '--'");
}

program_plan program_plan_from_arguments(int argc, char **argv) {
    typed_line line = take_apart(argc, argv);
    refuse_unless_one_program(&line);
    program_plan plan = {.member = suite_find(line.operand), .options = json_object()};
    take_texts(&plan, line.mentions);
    take_policies(&plan, line.mentions);
    take_options(&plan, line.mentions);
    g_ptr_array_unref(line.mentions);

    plan.run.json = in_force(&plan, plan_options, "json");
    plan.run.timeline = in_force(&plan, plan_options, "timeline");
    plan_refuse_lone_timeline(&plan.run);
    plan.shows_output = in_force(&plan, program_options, "show-output");
    plan.digests_output = in_force(&plan, program_options, "digest-output");
    plan.event_capacity = in_force(&plan, plan_heap_options(), "event-buffer");
    const char *parameters = text_at(plan.options, "ocamlrunparam");
    if (parameters && !lull_names_match(parameters, "none")) plan.ocamlrunparam = parameters;
    plan.path =
        executable_for(plan.member, line.program ? *line.program : "", plan.run.collector_text);
    plan.words = plan.member ? words_of_member(&plan) : g_strdupv(line.program);
    return plan;
}

void program_plan_clear(program_plan *plan) {
    g_free((char *)plan->run.collector_text);
    g_free((char *)plan->run.gc_log_path);
    g_free((char *)plan->run.trace_path);
    g_free(plan->run.heap_options);
    g_free(plan->path);
    g_strfreev(plan->words);
    json_decref(plan->options);
}
