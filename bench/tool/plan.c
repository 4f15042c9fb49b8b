/* From the words that were typed to a plan: names, values, ranges and defaults. */
#include "plan.h"
#include "arguments.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIB (UINT64_C(1) << 20)
#define MAX_STEPS UINT64_C(1000000000000)

const lull_option plan_options[] = {
    {"size", LULL_OPTION_COUNT, offsetof(run_plan, size), "auto", 0, UINT32_MAX,
     "The live data of each thread; 'lull list' gives each workload's unit and default"},
    {"warmup", LULL_OPTION_COUNT, offsetof(run_plan, warmup), "auto", 0, MAX_STEPS,
     "Untimed steps of each thread. Auto: the workload's default"},
    {"ops", LULL_OPTION_COUNT, offsetof(run_plan, ops), "auto", 0, MAX_STEPS,
     "Timed steps of each thread. Auto: the workload's default"},
    {"rate", LULL_OPTION_COUNT, offsetof(run_plan, rate), "0", 0, 1000000000,
     "Steps due each second in each thread, to measure latency; 0 runs at full speed"},
    {"seed", LULL_OPTION_COUNT, offsetof(run_plan, seed), "1", 0, UINT64_MAX,
     "Of the first thread's random numbers; each further thread adds 1"},
    {"threads", LULL_OPTION_COUNT, offsetof(run_plan, threads), "1", 1, 4096,
     "Mutators, each with an instance of the workload, in one heap"},
    {"json", LULL_OPTION_FLAG, offsetof(run_plan, json), "off", 0, 1,
     "Print one JSON object instead of the summary"},
    {0},
};

static const lull_option own_defaults[] = {
    {"heap", .default_text = "auto",
     .help = "The whole object heap. Auto: three times the live data, and room for each thread"},
    {"pretouch", .default_text = "on"},
    {"event-buffer", .default_text = "262144"},
    {0},
};

const lull_option *plan_heap_options(void) {
    static lull_option *table;
    if (table) return table;
    const lull_option *library = lull_heap_options();
    size_t count = 0;
    while (library[count].name) count++;
    table = memcpy(must_allocate((count + 1) * sizeof *table), library, count * sizeof *table);
    for (lull_option *option = table; option->name; option++) {
        const lull_option *own = lull_option_find(own_defaults, option->name);
        if (own) option->default_text = own->default_text;
        if (own && own->help) option->help = own->help;
    }
    return table;
}

char *describe_option(const lull_option *option) {
    char *text = NULL;
    if (asprintf(&text, "%s (default %s; %s)", option->help, option->default_text,
                 lull_option_range(option).text) < 0)
        text = NULL;
    return must_have(text);
}

const char *option_placeholder(const lull_option *option) {
    static const char *const placeholders[] = {
        [LULL_OPTION_FLAG] = "on|off",     [LULL_OPTION_COUNT] = "N",
        [LULL_OPTION_PERCENT] = "PERCENT", [LULL_OPTION_SIZE] = "SIZE",
        [LULL_OPTION_TIME] = "TIME",       [LULL_OPTION_CHOICE] = "NAME"};
    return placeholders[option->type];
}

static const lull_workload *find_workload(const char *name, const lull_collector *collector) {
    bool unhooked = lull_shape_suits(lull_unhooked_workloads[0]->shape, collector);
    const lull_workload *const *all = unhooked ? lull_unhooked_workloads : lull_general_workloads;
    lull_suggestion suggestion = {.typed = name};
    for (const lull_workload *const *workload = all; *workload; workload++) {
        if (lull_names_match(name, (*workload)->name)) return *workload;
        lull_suggestion_offer(&suggestion, (*workload)->name);
    }
    lull_error error;
    lull_fail_unknown(&error, "workload", &suggestion);
    die(&error);
}

/* Every mention must be valid, and the last one wins. */
static uint64_t value_of(const arguments *given, const lull_option *option) {
    lull_error error;
    uint64_t value = 0;
    if (!lull_option_parse(option, option->default_text, &value, &error)) die(&error);
    for (const setting *each = given->settings; each->name; each++)
        if (strcmp(each->name, option->name) == 0 &&
            !lull_option_parse(option, each->text, &value, &error))
            die(&error);
    return value;
}

static void read_run_options(run_plan *plan, const arguments *given) {
    const lull_workload *workload = plan->workload;
    for (const lull_option *row = plan_options; row->name; row++) {
        lull_option option = *row;
        if (option.offset == offsetof(run_plan, size)) {
            option.min = workload->min_size;
            option.max = workload->max_size;
        }
        *(uint64_t *)((char *)plan + option.offset) = value_of(given, &option);
    }
    if (plan->size == LULL_AUTO) plan->size = workload->default_size;
    if (plan->warmup == LULL_AUTO) plan->warmup = workload->default_warmup;
    if (plan->ops == LULL_AUTO) plan->ops = workload->default_ops;
}

static uint64_t default_heap(const run_plan *plan, uint64_t most) {
    uint64_t each = 3 * plan->workload->peak_live_bytes(plan->size) + MIB;
    uint64_t bytes = (each * plan->threads / MIB + 8) * MIB;
    return bytes < most ? bytes : most;
}

static char *heap_options_for(const run_plan *plan, const arguments *given) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&text, &length));
    const lull_option *tables[] = {plan_heap_options(), lull_collector_options(plan->collector)};
    for (size_t i = 0; i < 2; i++) {
        for (const lull_option *option = tables[i]; option->name; option++) {
            uint64_t value = value_of(given, option);
            if (value == LULL_AUTO && strcmp(option->name, "heap") == 0)
                value = default_heap(plan, option->max);
            fprintf(out, "%s=%s ", option->name, lull_option_format(option, value).text);
        }
    }
    fclose(out);
    return must_have(text);
}

static void refuse_foreign_options(const run_plan *plan, const arguments *given) {
    for (const setting *each = given->settings; each->name; each++) {
        if (!each->collector ||
            lull_option_find(lull_collector_options(plan->collector), each->name))
            continue;
        lull_error error;
        lull_fail(&error, LULL_INVALID, "--%s is an option of %s, not of %s", each->name,
                  lull_collector_name(each->collector), lull_collector_name(plan->collector));
        die(&error);
    }
}

run_plan plan_from_arguments(int argc, char **argv) {
    arguments given = arguments_parse(argc, argv);
    lull_error error;
    run_plan plan = {.collector = lull_collector_find(given.collector, &error)};
    if (!plan.collector) die(&error);
    plan.workload = find_workload(given.workload, plan.collector);
    refuse_foreign_options(&plan, &given);
    read_run_options(&plan, &given);
    plan.heap_options = heap_options_for(&plan, &given);
    free(given.settings);
    return plan;
}
