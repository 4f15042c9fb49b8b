/* lull list */
#include "tool/program/plan.h"
#include <argp.h>
#include <inttypes.h>
#include <stdio.h>

static void print_options(const lull_option *table) {
    for (const lull_option *option = table; option->name; option++) {
        char usage[64];
        snprintf(usage, sizeof usage, "--%s=%s", option->name, option_placeholder(option));
        printf("    %-28s default %s; %s\n        %s\n", usage, option->default_text,
               lull_option_range(option).text, option->help ? option->help : "");
    }
}

/* Its parts publish their counters as it starts. */
static void print_counters(const lull_collector *collector) {
    lull_error error;
    lull_heap *heap = lull_heap_create(collector, "heap=16m workers=1", &error);
    if (!heap) die(&error);
    lull_counter counters[LULL_MAX_COUNTERS];
    fputs("    counters:", stdout);
    for (size_t i = 0, count = lull_counters_read(heap, counters); i < count; i++)
        printf(" %s", counters[i].name);
    putchar('\n');
    lull_heap_destroy(heap, NULL);
}

static void print_collector(const lull_collector *collector) {
    printf("\n  %-11s %s\n    pauses:   %s\n    phases:   %s\n", lull_collector_name(collector),
           lull_collector_summary(collector), lull_collector_pause_kinds(collector),
           lull_collector_phases(collector));
    print_counters(collector);
    print_options(lull_collector_options(collector));
}

static bool is_policy_module(const char *text) {
    return lull_names_a_module(text) && lull_module_load(text, "lull_policy_module", "", NULL);
}

static void print_policy(const char *path) {
    lull_error error;
    const lull_policy *policy = lull_policy_load(path, &error);
    if (!policy) die(&error);
    printf("\n  %-11s %s\n    kind:     %s\n    counters:", policy->name,
           policy->summary ? policy->summary : "",
           lull_policy_kind_name(lull_policy_kind_of(policy)));
    for (const lull_policy_counter *each = policy->counters; each && each->name; each++)
        printf(" %s", each->name);
    putchar('\n');
    print_options(lull_policy_options(policy));
}

static void print_stock(void) {
    printf("\n  %-11s %s\n    pauses:   young slice full\n", STOCK,
           "OCaml's own collector, for programs in OCaml");
    print_options(stock_options);
}

static void print_suite(void) {
    for (const suite_program *each = suite; each->name; each++) {
        printf("  %-9s %s\n", each->name, each->summary);
        g_autofree char *path = suite_path(each);
        if (!path) printf("            not built: install %s, and build again\n", each->packages);
        print_options(each->options);
    }
}

static void print_flag(const lull_hotspot_flag *flag) {
    if (lull_is_meaningless(flag)) return;
    bool has_value = flag->form == LULL_FLAG_VALUE, is_size = flag->form == LULL_FLAG_SIZE;
    char usage[64];
    snprintf(usage, sizeof usage, "%s%s%s",
             is_size || flag->form == LULL_FLAG_WORD ? "-"
             : has_value                             ? "-XX:"
                                                     : "-XX:+",
             flag->name,
             is_size     ? "SIZE"
             : has_value ? "=N"
                         : "");
    printf("    %-40s", usage);
    if (flag->form == LULL_FLAG_COLLECTOR)
        printf("--collector=%s\n", lull_collector_name(lull_collector_for(usage, NULL, NULL)));
    else if (flag->form == LULL_FLAG_ALWAYS_ON)
        puts("always on");
    else
        printf("--%s%s%s%s\n", flag->option, flag->form == LULL_FLAG_INVERSE ? "=off" : "",
               flag->implies ? " --" : "", flag->implies ? flag->implies : "");
}

static error_t take(int key, char *text, struct argp_state *state) {
    if (key != ARGP_KEY_ARG && key != 'c') return ARGP_ERR_UNKNOWN;
    if (is_stock(text))
        print_stock();
    else if (is_policy_module(text))
        print_policy(text);
    else
        print_collector(collector_or_die(text));
    *(bool *)state->input = true;
    return 0;
}

int command_list(int argc, char **argv) {
    static char command[] = "lull list";
    static const struct argp_option options[] = {
        {"collector", 'c', "NAME|PATH", 0, "The same as an operand"}, {0}};
    bool named = false;
    argv[0] = command;
    argp_parse(&(struct argp){options, take, "[COLLECTOR|POLICY...]",
                              "Show the collectors, the workloads and their options; or only the "
                              "collectors named, which may be plug-ins, and the policy modules."},
               argc, argv, 0, NULL, &named);
    if (named) return 0;

    puts("Collectors (the default is " DEFAULT_COLLECTOR ")");
    for (const lull_collector *const *each = lull_collectors(); *each; each++)
        print_collector(*each);
    print_stock();
    puts("\nWorkloads\n");
    for (const lull_workload *const *each = lull_general_workloads; *each; each++) {
        const lull_workload *workload = *each;
        printf("  %-9s %s\n            default --size=%" PRIu64 " (%" PRIu64 " to %" PRIu64
               ") --warmup=%" PRIu64 " --ops=%" PRIu64 "\n",
               workload->name, workload->summary, workload->default_size, workload->min_size,
               workload->max_size, workload->default_warmup, workload->default_ops);
        if (workload->options) print_options(workload->options);
    }
    print_suite();
    puts("\nOptions of every program\n");
    print_options(program_options);
    puts("\nOptions of every run\n");
    print_options(plan_options);
    puts("    --gc-log=FILE, --trace=FILE\n        Write a log in HotSpot's format, or a trace for "
         "Perfetto");
    puts("    --path-to=TYPE\n        Show what holds a typical object of this type");
    print_options(plan_heap_options());
    puts("\nHotSpot's flags\n");
    for (const lull_hotspot_flag *flag = lull_hotspot_flags(); flag->name; flag++) print_flag(flag);
    return 0;
}
