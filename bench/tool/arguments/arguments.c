#include "modules.h"
#include "tool/program/suite.h"
#include <argp.h>
#include <ctype.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A row's key is this plus its index. */
enum { FIRST_KEY = 1000, MAX_ROWS = 512 };

typedef struct parser {
    struct argp_option rows[MAX_ROWS + 1];
    const lull_collector *owners[MAX_ROWS];
    const lull_workload *workloads[MAX_ROWS];
    int row_count, group;
    const command_line *line;
    arguments result;
    size_t setting_count;
} parser;

const char *option_placeholder(const lull_option *option) {
    static const char *const placeholders[] = {
        [LULL_OPTION_FLAG] = "on|off",     [LULL_OPTION_COUNT] = "N",
        [LULL_OPTION_PERCENT] = "PERCENT", [LULL_OPTION_SIZE] = "SIZE",
        [LULL_OPTION_TIME] = "TIME",       [LULL_OPTION_CHOICE] = "NAME",
        [LULL_OPTION_PATH] = "FILE",       [LULL_OPTION_TEXT] = "TEXT",
        [LULL_OPTION_REAL] = "NUMBER",     [LULL_OPTION_POLICY] = "NAME|PATH"};
    return placeholders[option->type];
}

static void add_row(parser *self, struct argp_option row, const lull_collector *owner) {
    if (self->row_count == MAX_ROWS) die(&(lull_error){LULL_INVALID, "there are too many options"});
    row.key = row.name ? FIRST_KEY + self->row_count : 0;
    row.group = row.name ? self->group : ++self->group;
    self->owners[self->row_count] = owner;
    self->rows[self->row_count++] = row;
}

static void add_table(parser *self, const char *title, const lull_option *table,
                      const lull_collector *owner) {
    if (!table->name) return;
    add_row(self, (struct argp_option){.doc = text_of("Options of %s:", title)}, NULL);
    for (const lull_option *option = table; option->name; option++)
        add_row(
            self,
            (struct argp_option){option->name, 0, option_placeholder(option),
                                 option->type == LULL_OPTION_FLAG ? OPTION_ARG_OPTIONAL : 0,
                                 text_of("%s (default %s; %s)", option->help ? option->help : "",
                                         option->default_text, lull_option_range(option).text)},
            owner);
}

/* Gives an option the table's own spelling, or dies with the nearest one. argp would accept an
 * abbreviation, which a later option could make ambiguous, and would suggest nothing. */
static void respell(const parser *self, char *word) {
    size_t dashes = strspn(word, "-");
    char *name = word + dashes, typed[64];
    if (!dashes || !isalpha((unsigned char)*name)) return;
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(name, "="), name);
    if (dashes == 2 && (strcmp(typed, "help") == 0 || strcmp(typed, "usage") == 0)) return;
    lull_suggestion suggestion = {.typed = typed};
    lull_suggestion_offer(&suggestion, "help");
    for (const struct argp_option *row = self->rows; row < self->rows + self->row_count; row++) {
        if (!row->name) continue;
        if (dashes == 2 && lull_names_match(typed, row->name)) {
            for (size_t i = 0; row->name[i]; i++) name[i] = row->name[i];
            return;
        }
        lull_suggestion_offer(&suggestion, row->name);
    }
    lull_error error;
    lull_fail(&error, LULL_INVALID, "unknown option '%.*s%s'; did you mean '--%s'?", (int)dashes,
              word, typed, suggestion.nearest);
    die(&error);
}

static error_t take(int key, char *text, struct argp_state *state) {
    parser *self = state->input;
    if (key == ARGP_KEY_ARG) {
        if (self->result.operand)
            argp_error(state, "unexpected '%s' after '%s'", text, self->result.operand);
        self->result.operand = text;
        if (self->line->operand_is_collector) self->result.collector_text = text;
    } else if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "%s", self->line->if_missing);
    } else if (key < FIRST_KEY || key >= FIRST_KEY + self->row_count) {
        return ARGP_ERR_UNKNOWN;
    } else if (key == FIRST_KEY && !self->line->operand_is_collector) {
        self->result.collector_text = text;
    } else {
        self->result.settings[self->setting_count++] =
            (setting){self->rows[key - FIRST_KEY].name, text, self->owners[key - FIRST_KEY],
                      self->workloads[key - FIRST_KEY]};
    }
    return 0;
}

const lull_collector *collector_or_die(const char *text) {
    if (is_stock(text))
        die(&(lull_error){LULL_INVALID,
                          STOCK " is OCaml's own collector, and runs only programs in OCaml"});
    lull_error error;
    const lull_collector *collector = lull_collector_find(text, &error);
    if (!collector) die(&error);
    return collector;
}

/* What word `i` gives to the option, as in "--name=value" or "--name value"; or NULL. */
static const char *value_at(char **argv, int i, const char *name) {
    bool is_joined = strncmp(argv[i], "--", 2) == 0;
    const char *flag = is_joined ? argv[i] : argv[i - 1], *equals = strchr(flag, '=');
    if (strncmp(flag, "--", 2) != 0 || is_joined != (equals != NULL)) return NULL;
    g_autofree char *typed = g_strndup(flag + 2, strcspn(flag + 2, "="));
    if (!lull_names_match(typed, name)) return NULL;
    return is_joined ? equals + 1 : argv[i];
}

static bool is_operand(char **argv, int i, const command_line *line) {
    for (const path_option *path = line->paths; path && path->name; path++)
        if (value_at(argv, i, path->name)) return false;
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++)
        if (value_at(argv, i, lull_policy_kind_name(kind))) return false;
    return *argv[i] != '-';
}

/* A plug-in's options must be known before the line can be parsed. */
static const lull_collector *plug_in_named(int argc, char **argv, const command_line *line) {
    const char *path = NULL;
    for (int i = 1; i < argc; i++) {
        const char *text = !line->operand_is_collector ? value_at(argv, i, "collector")
                           : is_operand(argv, i, line) ? argv[i]
                                                       : NULL;
        if (text && lull_names_a_module(text)) path = text;
    }
    return path ? collector_or_die(path) : NULL;
}

/* So must a policy's. */
static policy_modules policies_named(int argc, char **argv) {
    policy_modules named;
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++) {
        const char *last = NULL;
        for (int i = 1; i < argc; i++) {
            const char *text = value_at(argv, i, lull_policy_kind_name(kind));
            if (text) last = text;
        }
        named.of[kind] = policy_module_at(kind, last);
    }
    return named;
}

static void refuse_unless_replaceable(const policy_modules *policies,
                                      const lull_collector *collector) {
    const lull_option *table = lull_collector_options(collector);
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++) {
        const lull_option *row = lull_option_find(table, lull_policy_kind_name(kind));
        policy_refuse_names(policies->of[kind], table, lull_collector_name(collector));
        if (!policies->of[kind] || (row && row->type == LULL_OPTION_POLICY)) continue;
        lull_error error;
        lull_fail(&error, LULL_INVALID, "%s has no %s for a module to replace",
                  lull_collector_name(collector), lull_policy_kind_name(kind));
        die(&error);
    }
}

/* They follow the command's and the heap's rows, whose names they may not have. They come before
 * those of the collectors that are not chosen, whose names they may. */
static void add_policies(parser *self) {
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++) {
        const lull_policy *policy = self->result.policies.of[kind];
        if (!policy) continue;
        policy_refuse_name(policy, "help", self->line->command);
        policy_refuse_name(policy, "usage", self->line->command);
        for (lull_policy_kind other = 0; other < kind; other++)
            if (self->result.policies.of[other])
                policy_refuse_names(policy, lull_policy_options(self->result.policies.of[other]),
                                    self->result.policies.of[other]->name);
        for (const struct argp_option *row = self->rows; row < self->rows + self->row_count; row++)
            if (row->name) policy_refuse_name(policy, row->name, self->line->command);
        add_table(self, policy->name, lull_policy_options(policy), NULL);
    }
}

static void add_plug_in(parser *self, const lull_collector *plug_in) {
    for (const lull_option *option = lull_collector_options(plug_in); option->name; option++) {
        if (!lull_option_find(self->line->options, option->name) &&
            !lull_names_match(option->name, "collector") &&
            !lull_names_match(option->name, "help") && !lull_names_match(option->name, "usage"))
            continue;
        lull_error error;
        lull_fail(&error, LULL_INVALID,
                  "the collector's option '%s' has the name of one of %s's own", option->name,
                  self->line->command);
        die(&error);
    }
    add_table(self, lull_collector_name(plug_in), lull_collector_options(plug_in), plug_in);
}

static void add_workload(parser *self, const lull_workload *workload) {
    if (!workload->options) return;
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++)
        policy_refuse_names(self->result.policies.of[kind], workload->options, workload->name);
    int first = self->row_count;
    add_table(self, workload->name, workload->options, NULL);
    for (int row = first + 1; row < self->row_count; row++) self->workloads[row] = workload;
}

/* Like a plug-in's, a workload module's options must be known first. */
static void add_workloads(parser *self, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (!is_operand(argv, i, self->line) || !lull_names_a_module(argv[i])) continue;
        const lull_workload *module = load_workload(argv[i], NULL);
        if (!module) continue;
        add_workload(self, module);
        return;
    }
    for (const lull_workload *const *each = lull_general_workloads; *each; each++)
        add_workload(self, *each);
}

static void add_all_rows(parser *self, const lull_collector *plug_in) {
    const command_line *line = self->line;
    if (!line->operand_is_collector)
        add_row(self,
                (struct argp_option){
                    "collector", .arg = "NAME|PATH",
                    .doc = text_of("One that 'lull list' shows, or a plug-in (default %s)",
                                   DEFAULT_COLLECTOR)},
                NULL);
    add_table(self, line->command, line->options, NULL);
    for (const path_option *path = line->paths; path && path->name; path++)
        add_row(self,
                (struct argp_option){path->name,
                                     .arg = path->placeholder ? path->placeholder : "FILE",
                                     .doc = text_of("%s", path->help)},
                NULL);
    add_table(self, "the heap", line->heap_options, NULL);
    add_policies(self);
    if (plug_in) refuse_unless_replaceable(&self->result.policies, plug_in);
    if (plug_in) add_plug_in(self, plug_in);
    for (const lull_collector *const *each = lull_collectors(); *each && !plug_in; each++)
        add_table(self, lull_collector_name(*each), lull_collector_options(*each), *each);
}

static void refuse_foreign_options(const arguments *given) {
    for (const setting *each = given->settings; each->name; each++) {
        if (!each->collector ||
            lull_option_find(lull_collector_options(given->collector), each->name))
            continue;
        lull_error error;
        lull_fail(&error, LULL_INVALID, "--%s is an option of %s, not of %s", each->name,
                  lull_collector_name(each->collector), lull_collector_name(given->collector));
        die(&error);
    }
}

/* Takes them out of `argv`, and returns how many words are left. The library applies them. */
static int take_hotspot_flags(parser *self, int argc, char **argv) {
    int left = 1;
    for (int i = 1; i < argc; i++) {
        if (!lull_is_hotspot_flag(argv[i])) {
            argv[left++] = argv[i];
            continue;
        }
        lull_error error;
        const char *value = NULL;
        const lull_hotspot_flag *flag = lull_hotspot_parse(argv[i], &value, &error);
        if (!flag) die(&error);
        if (lull_is_meaningless(flag)) continue;
        self->result.settings[self->setting_count++] =
            (setting){flag->option ? flag->option : "", value, .hotspot_flag = argv[i]};
    }
    argv[left] = NULL;
    return left;
}

static char *with_hotspot_flags(char *text, const arguments *given) {
    for (const setting *each = given->settings; each->name; each++) {
        if (!each->hotspot_flag) continue;
        char *longer = text_of("%s %s", text, each->hotspot_flag);
        free(text);
        text = longer;
    }
    return text;
}

/* If both a name and a flag choose, the library finds out whether they agree. */
static void choose_collector(arguments *given) {
    lull_error error;
    char *flags = with_hotspot_flags(text_of("%s", ""), given);
    given->collector = lull_collector_for(flags, DEFAULT_COLLECTOR, &error);
    free(flags);
    if (!given->collector) die(&error);
    if (given->collector_text)
        given->collector = collector_or_die(given->collector_text);
    else
        given->collector_text = lull_collector_name(given->collector);
}

arguments arguments_parse(int argc, char **argv, const command_line *line) {
    parser *self = must_allocate(sizeof *self);
    self->line = line;
    self->result = (arguments){.heap_options = line->heap_options,
                               .settings = must_allocate((size_t)argc * sizeof(setting))};
    argc = take_hotspot_flags(self, argc, argv);
    self->result.policies = policies_named(argc, argv);
    add_all_rows(self, plug_in_named(argc, argv, line));
    if (!line->operand_is_collector) add_workloads(self, argc, argv);

    static char help[] = "--help";
    argv[0] = (char *)line->command;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "-h") == 0) argv[i] = help;
        respell(self, argv[i]);
    }
    argp_parse(&(struct argp){self->rows, take, line->operand, line->doc}, argc, argv, 0, NULL,
               self);

    arguments result = self->result;
    for (int i = 0; i < self->row_count; i++) free((char *)self->rows[i].doc);
    free(self);
    choose_collector(&result);
    refuse_unless_replaceable(&result.policies, result.collector);
    refuse_foreign_options(&result);
    return result;
}

/* Every mention must be valid. Returns whether there was one. */
static bool read_mentions(const arguments *given, const lull_option *option, uint64_t *value) {
    bool mentioned = false;
    for (const setting *each = given->settings; each->name; each++) {
        if (each->hotspot_flag || strcmp(each->name, option->name) != 0) continue;
        lull_error error;
        if (!lull_option_parse(option, each->text, value, &error)) die(&error);
        mentioned = true;
    }
    return mentioned;
}

uint64_t arguments_value(const arguments *given, const lull_option *option) {
    lull_error error;
    uint64_t value = 0;
    if (!read_mentions(given, option, &value) &&
        !lull_option_parse(option, option->default_text, &value, &error))
        die(&error);
    return value;
}

uint64_t arguments_peek(const arguments *given, const lull_option *option) {
    uint64_t value = LULL_AUTO;
    for (const setting *each = given->settings; option && each->name; each++)
        if (strcmp(each->name, option->name) == 0)
            lull_option_parse(option, each->text, &value, NULL);
    return value;
}

const char *arguments_path(const arguments *given, const char *name) {
    const char *path = NULL;
    for (const setting *each = given->settings; each->name; each++)
        if (strcmp(each->name, name) == 0) path = each->text;
    return path;
}

static void add_mentioned(GString *text, const arguments *given, const lull_option *table) {
    for (const lull_option *option = table; option->name; option++) {
        uint64_t value = 0;
        /* The library's table may not take "auto" where the tool's does. */
        if (!read_mentions(given, option, &value) ||
            (value == LULL_AUTO && strcmp(option->name, "heap") == 0))
            continue;
        g_autofree char *word = lull_option_is_text(option)
                                    ? g_shell_quote(lull_option_path(value))
                                    : g_strdup(lull_option_format(option, value).text);
        g_string_append_printf(text, " --%s=%s", option->name, word);
    }
}

char *arguments_heap_options(const arguments *given) {
    g_autoptr(GString) text = g_string_new(NULL);
    add_mentioned(text, given, given->heap_options);
    add_mentioned(text, given, lull_collector_options(given->collector));
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++)
        if (given->policies.of[kind])
            add_mentioned(text, given, lull_policy_options(given->policies.of[kind]));
    return with_hotspot_flags(text_of("%s", text->str), given);
}
