#include "arguments.h"
#include "plan.h"
#include <argp.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A row's key is this plus its index. */
enum { FIRST_KEY = 1000, MAX_ROWS = 512 };

typedef struct parser {
    struct argp_option rows[MAX_ROWS + 1];
    const lull_collector *owners[MAX_ROWS];
    int row_count, group;
    arguments result;
    size_t setting_count;
} parser;

static void add_row(parser *self, struct argp_option row, const lull_collector *owner) {
    if (self->row_count == MAX_ROWS) die(&(lull_error){LULL_INVALID, "there are too many options"});
    row.key = row.name ? FIRST_KEY + self->row_count : 0;
    row.group = row.name ? self->group : ++self->group;
    self->owners[self->row_count] = owner;
    self->rows[self->row_count++] = row;
}

static void add_table(parser *self, const char *title, const lull_option *table,
                      const lull_collector *owner) {
    char heading[80];
    snprintf(heading, sizeof heading, "Options of %s:", title);
    add_row(self, (struct argp_option){.doc = must_have(strdup(heading))}, NULL);
    for (const lull_option *option = table; option->name; option++)
        add_row(self,
                (struct argp_option){option->name, 0, option_placeholder(option),
                                     option->type == LULL_OPTION_FLAG ? OPTION_ARG_OPTIONAL : 0,
                                     describe_option(option)},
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
        if (self->result.workload) argp_error(state, "unexpected '%s' after the workload", text);
        self->result.workload = text;
    } else if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "name a workload, such as 'cache'; 'lull list' shows them all");
    } else if (key == FIRST_KEY) {
        self->result.collector = text;
    } else if (key > FIRST_KEY && key < FIRST_KEY + self->row_count) {
        self->result.settings[self->setting_count++] =
            (setting){self->rows[key - FIRST_KEY].name, text, self->owners[key - FIRST_KEY]};
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

arguments arguments_parse(int argc, char **argv) {
    parser *self = must_allocate(sizeof *self);
    self->result = (arguments){.collector = DEFAULT_COLLECTOR,
                               .settings = must_allocate((size_t)argc * sizeof(setting))};
    add_row(self,
            (struct argp_option){"collector", .arg = "NAME",
                                 .doc = must_have(strdup("One of those that 'lull list' shows "
                                                         "(default " DEFAULT_COLLECTOR ")"))},
            NULL);
    add_table(self, "the run", plan_options, NULL);
    add_table(self, "the heap", plan_heap_options(), NULL);
    for (const lull_collector *const *each = lull_collectors(); *each; each++)
        add_table(self, lull_collector_name(*each), lull_collector_options(*each), *each);

    static char command[] = "lull run", help[] = "--help";
    argv[0] = command;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "-h") == 0) argv[i] = help;
        respell(self, argv[i]);
    }
    argp_err_exit_status = EXIT_USAGE;
    const struct argp argp = {self->rows, take, "WORKLOAD",
                              "Run a workload under a collector, and measure it.\v"
                              "Exit status: 0 done, 1 the system refused something, 2 bad usage, "
                              "3 out of memory, 4 the verifier or the workload's own check failed, "
                              "128 + N interrupted by signal N."};
    argp_parse(&argp, argc, argv, 0, NULL, self);

    arguments result = self->result;
    for (int i = 0; i < self->row_count; i++) free((char *)self->rows[i].doc);
    free(self);
    return result;
}
