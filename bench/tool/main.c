#include "tool.h"
#include "tool/crash.h"
#include "tool/measure/disturbance.h"
#include "tool/run/scaled.h"
#include <argp.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "Run a workload under a collector, and measure it", command_run_scaled},
    {"list", "Show the collectors, the workloads and their options", command_list},
    {"check", "Test a collector with random programs", command_check},
    {"new", "Start a collector or a policy of your own", command_new},
    {"minheap", "Find the smallest heap in which a run completes", command_minheap},
    {"maxrate", "Find the highest rate at which a run keeps a bound on its latency",
     command_maxrate},
    {"sweep", "Run every combination of some options, each in a fresh process", command_sweep},
    {"report", "Turn the results of sweeps into a table, CSV and a page of charts", command_report},
    {"topology", "Show the machine's nodes, cores and caches, and probe them", command_topology},
    {0},
};

static int usage(FILE *out, int status) {
    fputs("Usage: lull COMMAND [OPTION...]\n\n", out);
    for (const struct command *command = commands; command->name; command++)
        fprintf(out, "  %-9s%s\n", command->name, command->summary);
    fputs("\nTry 'lull run cache --collector=g1', or 'lull COMMAND --help'.\n", out);
    return status;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) return usage(stderr, EXIT_USAGE);
    const char *word = argv[1] + strspn(argv[1], "-");
    if (lull_names_match(word, "help") || lull_names_match(word, "h")) return usage(stdout, 0);
    if (lull_names_match(word, "version")) return puts("lull " LULL_VERSION) < 0;
    lull_suggestion suggestion = {.typed = argv[1]};
    for (const struct command *command = commands; command->name; command++) {
        if (lull_names_match(argv[1], command->name)) return command->run(argc - 1, argv + 1);
        lull_suggestion_offer(&suggestion, command->name);
    }
    lull_error error;
    lull_fail_unknown(&error, "command", &suggestion);
    die(&error);
}

/* A shell leaves the tilde of "--out=~/results" alone. */
static void expand_tildes(char **words) {
    for (; *words && strcmp(*words, "--") != 0; words++) {
        const char *value = strchr(*words, '=');
        if (strncmp(*words, "--", 2) != 0 || !value || !strchr(++value, '~')) continue;
        char *expanded = with_home_folder(value);
        *words = text_of("%.*s%s", (int)(value - *words), *words, expanded);
        free(expanded);
    }
}

/* With a handler, a write past `ulimit -f` fails like any other, and a program gets the default. */
static void go_on(int signal) { (void)signal; }

int main(int argc, char **argv) {
    signal(SIGXFSZ, go_on);
    crash_watch(NULL);
    disturbance_watch();
    expand_tildes(argv);
    argp_err_exit_status = EXIT_USAGE;
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    lull_error error;
    lull_fail(&error, LULL_SYSTEM, "cannot write the output: %s", strerror(errno));
    die(&error);
}
