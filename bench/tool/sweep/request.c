#include "request.h"
#include "tool/program/plan.h"
#include <lull/hotspot.h>
#include <stdlib.h>
#include <string.h>

static const struct argp_option *text_option(const syntax *rules, const char *name) {
    for (const struct argp_option *row = rules->texts; row->name; row++)
        if (lull_names_match(name, row->name)) return row;
    return NULL;
}

static _Noreturn void show_help(const syntax *rules) {
    GArray *rows = g_array_new(true, true, sizeof(struct argp_option));
    for (const struct argp_option *row = rules->texts; row->name; row++)
        g_array_append_vals(rows, row, 1);
    for (const lull_option *option = rules->numbers; option->name; option++) {
        struct argp_option row = {option->name, .doc = option->help};
        if (option->type != LULL_OPTION_FLAG) {
            row.arg = option_placeholder(option);
            row.doc = text_of("%s (default %s)", option->help, option->default_text);
        }
        g_array_append_vals(rows, &row, 1);
    }
    argp_help(&(struct argp){(void *)rows->data, NULL, rules->operand, rules->doc}, stdout,
              ARGP_HELP_STD_HELP, (char *)rules->command);
    exit(0);
}

/* Whether the word after "--name" is not its value. */
static bool stands_alone(const syntax *rules, const char *name) {
    const struct argp_option *text = text_option(rules, name);
    if (text) return text->flags & OPTION_ARG_OPTIONAL;
    const lull_option *option = lull_option_find(rules->numbers, name);
    return option ? option->type == LULL_OPTION_FLAG : is_flag_of_run(name);
}

static void append(json_t *texts, const char *name, const char *separator, const char *more) {
    g_autofree char *joined =
        g_strjoin(separator, text_at(texts, name) ? text_at(texts, name) : more,
                  text_at(texts, name) ? more : NULL, NULL);
    set_text(texts, name, joined);
}

static void add_jvm_flag(request *self, const char *word) {
    bool is_plain = g_regex_match_simple("^[\\w:+=./,%@-]+$", word, 0, 0);
    g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
    append(self->own, JVM_FLAGS, " ", quoted);
}

static void add_jvm_line(request *self, const char *line) {
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, NULL))
        quit(EXIT_USAGE, "cannot take '%s' apart into flags", line);
    for (char **word = words; *word; word++) add_jvm_flag(self, *word);
}

static bool takes_one_value(const syntax *rules, const char *name) {
    const struct argp_option *text = text_option(rules, name);
    return text ? strcmp(text->arg, "LIST") != 0 : lull_option_find(rules->numbers, name) != NULL;
}

/* Takes "name=value" or "name", with or without dashes before it and spaces around the sign. On the
 * command line the last mention wins, whereas a file's lines add up. */
static void mention(request *self, const char *text, bool adds_up) {
    g_auto(GStrv) parts = g_strsplit(text + strspn(text, "-"), "=", 2);
    if (!parts[0]) quit(EXIT_USAGE, "'%s' names no option", text);
    g_autofree char *lower = g_ascii_strdown(g_strstrip(parts[0]), -1);
    const char *name = g_strdelimit(lower, "_", '-');
    g_autofree char *value = with_home_folder(parts[1] ? g_strstrip(parts[1]) : "");
    if (parts[1] && !*value) quit(EXIT_USAGE, "--%s has no value after '='", name);
    if (g_str_equal(name, "collector")) name = "collectors";
    if (g_str_equal(name, "workload")) name = "workloads";
    bool own = text_option(self->syntax, name) || lull_option_find(self->syntax->numbers, name);
    json_t *texts = own ? self->own : self->lists;
    const char *earlier = adds_up ? text_at(texts, name) : NULL;
    if (g_str_equal(name, JVM_FLAGS))
        add_jvm_line(self, value);
    else if (!earlier || g_str_equal(earlier, value))
        set_text(texts, name, value);
    else if (takes_one_value(self->syntax, name) || !*earlier || !*value)
        quit(EXIT_USAGE, "the sweep file gives %s twice, as '%s' and as '%s'", name, earlier,
             value);
    else
        append(texts, name, g_str_equal(name, stock_options->name) ? "; " : ", ", value);
}

void request_add_line(request *self, const char *line) {
    if (lull_is_hotspot_flag(line))
        add_jvm_line(self, line);
    else
        mention(self, line, true);
}

request request_from_arguments(int argc, char **argv, const syntax *rules) {
    request self = {rules, NULL, json_object(), json_object()};
    for (int i = 1; i < argc && !self.program; i++) {
        const char *word = argv[i];
        if (g_str_equal(word, "--help") || g_str_equal(word, "-h")) show_help(rules);
        if (g_str_equal(word, "--")) {
            self.program = argv + i + 1;
            if (!*self.program) quit(EXIT_USAGE, "name a program after '--'");
        } else if (lull_is_hotspot_flag(word)) {
            add_jvm_flag(&self, word);
        } else if (*word != '-') {
            if (self.operand) quit(EXIT_USAGE, "unexpected '%s' after '%s'", word, self.operand);
            self.operand = word;
        } else if (strchr(word, '=') || i + 1 == argc || starts_an_option(argv[i + 1]) ||
                   stands_alone(rules, word + strspn(word, "-"))) {
            mention(&self, word, false);
        } else {
            g_autofree char *joined = text_of("%s=%s", word, argv[++i]);
            mention(&self, joined, false);
        }
    }
    self.typed = json_copy(self.lists);
    json_object_update(self.typed, self.own);
    return self;
}

void request_read_numbers(const request *self, void *settings) {
    for (const lull_option *option = self->syntax->numbers; option->name; option++) {
        const char *text = text_at(self->own, option->name);
        if (!text) text = option->default_text;
        lull_error error;
        if (!lull_option_parse(option, *text ? text : NULL, lull_option_place(option, settings),
                               &error))
            die(&error);
    }
}

void request_suggest(const request *self, lull_suggestion *suggestion) {
    for (const struct argp_option *row = self->syntax->texts; row->name; row++)
        lull_suggestion_offer(suggestion, row->name);
    for (const lull_option *option = self->syntax->numbers; option->name; option++)
        lull_suggestion_offer(suggestion, option->name);
}

void request_refuse_names(const request *self, const lull_policy *policy) {
    for (const struct argp_option *row = self->syntax->texts; row->name; row++)
        policy_refuse_name(policy, row->name, self->syntax->command);
    policy_refuse_names(policy, self->syntax->numbers, self->syntax->command);
}

void request_clear(request *self) {
    json_decref(self->own);
    json_decref(self->lists);
    json_decref(self->typed);
    if (self->sections) g_ptr_array_unref(self->sections);
}
