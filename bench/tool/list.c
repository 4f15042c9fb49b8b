/* lull list */
#include "plan.h"
#include <argp.h>
#include <inttypes.h>
#include <stdio.h>

static void print_options(const lull_option *table) {
    for (const lull_option *option = table; option->name; option++) {
        char usage[64];
        snprintf(usage, sizeof usage, "--%s=%s", option->name, option_placeholder(option));
        printf("    %-28s default %s; %s\n        %s\n", usage, option->default_text,
               lull_option_range(option).text, option->help);
    }
}

int command_list(int argc, char **argv) {
    static char command[] = "lull list";
    argv[0] = command;
    argp_err_exit_status = EXIT_USAGE;
    argp_parse(&(struct argp){.doc = "Show the collectors, the workloads and their options."}, argc,
               argv, 0, NULL, NULL);

    puts("Collectors (the default is " DEFAULT_COLLECTOR ")");
    for (const lull_collector *const *each = lull_collectors(); *each; each++) {
        printf("\n  %-9s %s\n", lull_collector_name(*each), lull_collector_summary(*each));
        print_options(lull_collector_options(*each));
    }
    puts("\nWorkloads\n");
    for (const lull_workload *const *each = lull_general_workloads; *each; each++) {
        const lull_workload *workload = *each;
        printf("  %-9s %s\n            default --size=%" PRIu64 " (%" PRIu64 " to %" PRIu64
               ") --warmup=%" PRIu64 " --ops=%" PRIu64 "\n",
               workload->name, workload->summary, workload->default_size, workload->min_size,
               workload->max_size, workload->default_warmup, workload->default_ops);
    }
    puts("\nOptions of every run\n");
    print_options(plan_options);
    print_options(plan_heap_options());
    return 0;
}
