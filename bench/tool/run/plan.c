/* From the words that were typed to a plan: names, values, ranges and defaults. */
#include "plan.h"
#include "tool/arguments/modules.h"
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MIB (UINT64_C(1) << 20)
#define LEAST_DEFAULT_BLOCKS 32
#define MAX_STEPS UINT64_C(1000000000000)

const lull_option plan_options[] = {
    {"size", LULL_OPTION_COUNT, offsetof(run_plan, size), "auto", 0, MIB *MIB,
     "The live data of each thread; 'lull list' gives each workload's unit and default"},
    {"warmup", LULL_OPTION_COUNT, offsetof(run_plan, warmup), "auto", 0, MAX_STEPS,
     "Untimed steps of each thread. Auto: the workload's default"},
    {"ops", LULL_OPTION_COUNT, offsetof(run_plan, ops), "auto", 0, MAX_STEPS,
     "Timed steps of each thread. Auto: the workload's default"},
    {"rate", LULL_OPTION_COUNT, offsetof(run_plan, rate), "0", 0, 1000000000,
     "Steps due each second in each thread, to measure latency; 0 runs at full speed"},
    {"lend-idle", LULL_OPTION_FLAG, offsetof(run_plan, lends_idle), "off", 0, 1,
     "With a rate, lend the time until the next step to the collector"},
    {"seed", LULL_OPTION_COUNT, offsetof(run_plan, seed), "1", 0, UINT64_MAX,
     "Of the first thread's random numbers; each further thread adds 1"},
    {"threads", LULL_OPTION_COUNT, offsetof(run_plan, threads), "1", 1, 4096,
     "Mutators, each with an instance of the workload, in one heap"},
    {"inline-barrier", LULL_OPTION_FLAG, offsetof(run_plan, inline_barrier), "on", 0, 1,
     "Use the workloads that a plug-in has built with its own barrier inlined, if it has"},
    {"json", LULL_OPTION_FLAG, offsetof(run_plan, json), "off", 0, 1,
     "Print one JSON object instead of the summary"},
    {"timeline", LULL_OPTION_FLAG, offsetof(run_plan, timeline), "off", 0, 1,
     "Add every pause and stall, and the latencies' histogram, to the JSON"},
    {"histogram", LULL_OPTION_FLAG, offsetof(run_plan, histogram), "off", 0, 1,
     "Collect fully before and after the timed part, and show the live objects by type"},
    {0},
};

static const path_option paths[] = {
    {"gc-log", "Write a log of the whole run in HotSpot's unified format"},
    {"trace", "Write a trace of the whole run for Perfetto"},
    {"path-to", "After the timed part, show what holds a typical object of this type", "TYPE"},
    {0},
};

#define TOOL_PRETOUCH "on"
#define TOOL_EVENTS "262144"

static const lull_option own_defaults[] = {
    {"heap", .default_text = "auto",
     .help = "The whole object heap, or a multiple: 3x of the peak live data, 1.5xmin of the "
             "minimum heap. Auto: three times the live data, and room for each thread"},
    {"pretouch", .default_text = TOOL_PRETOUCH},
    {"event-buffer", .default_text = TOOL_EVENTS},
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

void plan_refuse_lone_timeline(const run_plan *plan) {
    if (plan->timeline && !plan->json)
        die(&(lull_error){LULL_INVALID, "--timeline is part of --json"});
}

static void read_run_options(run_plan *plan, const arguments *given) {
    const lull_workload *workload = plan->workload;
    for (const lull_option *row = plan_options; row->name; row++) {
        lull_option option = *row;
        if (option.offset == offsetof(run_plan, size)) {
            option.min = workload->min_size;
            option.max = workload->max_size;
        }
        *lull_option_place(&option, plan) = arguments_value(given, &option);
    }
    plan->settings = must_allocate(workload->settings_bytes);
    for (const lull_option *option = workload->options; option && option->name; option++)
        *lull_option_place(option, plan->settings) = arguments_value(given, option);
    for (const setting *each = given->settings; each->name; each++) {
        if (!each->workload ||
            (workload->options && lull_option_find(workload->options, each->name)))
            continue;
        lull_error error;
        lull_fail(&error, LULL_INVALID, "--%s is an option of %s, not of %s", each->name,
                  each->workload->name, workload->name);
        die(&error);
    }
    plan->gc_log_path = arguments_path(given, "gc-log");
    plan->trace_path = arguments_path(given, "trace");
    plan->path_to = arguments_path(given, "path-to");
    plan_refuse_lone_timeline(plan);
    if (plan->lends_idle && !plan->rate)
        die(&(lull_error){LULL_INVALID,
                          "--lend-idle needs --rate: at full speed no thread is idle"});
    if (plan->size == LULL_AUTO) plan->size = workload->default_size;
    plan->script = workload->is_script && workload->is_script(plan->settings);
    if (plan->warmup == LULL_AUTO) plan->warmup = plan->script ? 0 : workload->default_warmup;
    if (plan->ops == LULL_AUTO) plan->ops = plan->script ? 1 : workload->default_ops;
}

static uint64_t typed_size(const arguments *given, const lull_option *table, const char *name) {
    uint64_t bytes = arguments_peek(given, lull_option_find(table, name));
    return bytes == LULL_AUTO ? 0 : bytes;
}

static uint64_t default_heap(const run_plan *plan, const arguments *given) {
    if (!lull_collector_reclaims(plan->collector))
        return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2 / MIB * MIB;
    const lull_option *own = lull_collector_options(plan->collector);
    double young = fmax(
        fmax((double)typed_size(given, own, "young"), (double)typed_size(given, own, "min-young")),
        (double)typed_size(given, own, "max-young"));
    double each = 3 * (double)plan->workload->peak_live_bytes(plan->size, plan->settings) / MIB + 1;
    return (uint64_t)fmin(each * (double)plan->threads + 8 + young / MIB, MIB) * MIB;
}

/* The tool's own defaults, and then what was typed. */
static char *heap_options_for(const run_plan *plan, const arguments *given) {
    const lull_option *table = given->heap_options;
    bool sized = typed_size(given, table, "heap");
    const char *numa = arguments_path(given, "numa");
    bool touches = !(numa && lull_names_match(numa, "first-touch")) &&
                   (sized || lull_collector_reclaims(plan->collector)) &&
                   arguments_peek(given, lull_option_find(table, "pretouch")) == LULL_AUTO;
    uint64_t heap = default_heap(plan, given), initial = typed_size(given, table, "initial-heap");
    uint64_t for_blocks = LEAST_DEFAULT_BLOCKS * typed_size(given, table, "block-size");
    if (heap < for_blocks) heap = for_blocks;
    char *size =
        sized ? text_of("%s", "") : text_of(" heap=%" PRIu64, heap > initial ? heap : initial);
    char *typed = arguments_heap_options(given);
    char *text = text_of("%sevent-buffer=" TOOL_EVENTS "%s%s",
                         touches ? "pretouch=" TOOL_PRETOUCH " " : "", typed, size);
    free(typed);
    free(size);
    return text;
}

run_plan plan_from_arguments(int argc, char **argv) {
    arguments given = arguments_parse(
        argc, argv,
        &(command_line){
            "lull run", "WORKLOAD\n-- PROGRAM [ARGUMENT...]",
            "name a workload, such as 'cache'; 'lull list' shows them all",
            "Run a workload under a collector, and measure it. Either may be the path of a module."
            " A program is any that links lull; it gets only the collector and the options that "
            "are "
            "given. 'lull list' shows the options that programs have of their own."
            "\vExit status: 0 done, 1 the system refused something, 2 bad usage, "
            "3 out of memory, 4 the verifier or the workload's own check failed, "
            "128 + N interrupted by signal N.",
            plan_options, plan_heap_options(), .paths = paths});
    bool inlined = arguments_value(&given, lull_option_find(plan_options, "inline-barrier"));
    run_plan plan = {find_workload(&given, inlined), given.collector, given.collector_text,
                     given.policies, .workload_text = given.operand};
    read_run_options(&plan, &given);
    plan.heap_options = heap_options_for(&plan, &given);
    free(given.settings);
    return plan;
}

/* The values are at their offsets in `values`, or in the heap if that is NULL. */
static void add_in_force(json_t *object, const lull_option *table, const void *values,
                         const lull_heap *heap) {
    for (const lull_option *option = table; option && option->name; option++) {
        uint64_t value =
            values ? *lull_option_place(option, values) : lull_heap_option(heap, option);
        g_autofree char *text = lull_option_is_text(option) && value
                                    ? g_utf8_make_valid(lull_option_path(value), -1)
                                    : g_strdup(lull_option_format(option, value).text);
        json_object_set_new(object, option->name, json_string(text));
    }
}

bool plan_shapes_live_data(const char *name) {
    static const char *const names[] = {"size", "warmup", "ops", "seed", "threads", NULL};
    return g_strv_contains(names, name);
}

json_t *plan_live_settings(const run_plan *plan) {
    json_t *object = json_object();
    json_object_set_new(object, "workload", json_string_nocheck(plan->workload_text));
    add_in_force(object, plan_options, plan, NULL);
    for (const lull_option *option = plan_options; option->name; option++)
        if (!plan_shapes_live_data(option->name)) json_object_del(object, option->name);
    add_in_force(object, plan->workload->options, plan->settings, NULL);
    return object;
}

json_t *plan_in_force(const run_plan *plan, const lull_heap *heap) {
    json_t *object = json_object();
    add_in_force(object, plan_options, plan, NULL);
    add_in_force(object, plan->workload->options, plan->settings, NULL);
    add_in_force(object, lull_heap_options(), NULL, heap);
    add_in_force(object, lull_collector_options(plan->collector), NULL, heap);
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++)
        if (plan->policies.of[kind])
            add_in_force(object, lull_policy_options(plan->policies.of[kind]), NULL, heap);
    return object;
}
