/* lull minheap */
#include "grid.h"
#include "heap_search.h"
#include "tool/arguments/arguments.h"
#include "tool/program/suite.h"
#include <stdio.h>

typedef struct search {
    heap_search runs;
    uint64_t json;
} search;

static const syntax minheap_syntax = {
    "lull minheap",
    "WORKLOAD\n-- PROGRAM [ARGUMENT...]",
    "Find the smallest heap in which a run completes. The workload, and any option of 'lull run' "
    "but --heap, may be a list; each combination gets a search and a line of output.",
    (const struct argp_option[]){
        {"collectors", .arg = "LIST",
         .doc = "Names, or paths of plug-ins (default " DEFAULT_COLLECTOR ")"},
        {0},
    },
    (const lull_option[]){
        {"repeat", LULL_OPTION_COUNT, offsetof(search, runs.repeat), "1", 1, 1000,
         "Runs that must all complete for a heap to be enough"},
        {"precision", LULL_OPTION_PERCENT, offsetof(search, runs.precision), "1", 0, 50,
         "Stop when a heap that is smaller by no more than this, or by 64K, has failed"},
        TIME_LIMIT_OPTION(offsetof(search, runs.time_limit_ns)),
        {"json", LULL_OPTION_FLAG, offsetof(search, json), "off", 0, 1,
         "Print a JSON object for each combination"},
        {0},
    },
};

static void print_as_json(const point *each, heap_bounds found) {
    g_autoptr(json_t) object =
        json_pack("{sO sI sI ss?}", "config", each->config, "heap_bytes", (json_int_t)found.enough,
                  "too_small_bytes", (json_int_t)found.too_small, "too_small_outcome",
                  found.too_small ? outcome_names[found.failure] : NULL);
    if (each->simulated) json_object_set_new(object, "simulated", json_true());
    json_dumpf(object, stdout, 0);
    putchar('\n');
}

static void print_for_people(const point *each, heap_bounds found) {
    const lull_option *heap = lull_option_find(lull_heap_options(), "heap");
    g_autofree char *what = describe(each->config);
    printf("%s: %s (--heap=%s)", what, lull_format_size(found.enough).text,
           lull_option_format(heap, found.enough).text);
    if (found.too_small)
        printf("; %s at %s", outcome_names[found.failure],
               lull_option_format(heap, found.too_small).text);
    puts(each->simulated ? "; simulated" : "");
}

int command_minheap(int argc, char **argv) {
    request given = request_from_arguments(argc, argv, &minheap_syntax);
    search self = {0};
    request_read_numbers(&given, &self);
    if (!given.operand && !given.program)
        quit(EXIT_USAGE, "name a workload, such as 'cache'; 'lull list' shows them all");
    if (text_at(given.lists, "heap")) quit(EXIT_USAGE, "minheap finds --heap, so leave it out");
    if (given.operand) set_text(given.own, "workloads", given.operand);

    g_autoptr(GPtrArray) points = grid_of(&given, true);
    for (guint i = 0; i < points->len; i++)
        if (is_stock(text_at(((const point *)points->pdata[i])->settings, "collector")))
            quit(EXIT_USAGE, STOCK " has no limit to its heap, so it has no smallest one");
    for (guint i = 0; i < points->len; i++) {
        const point *each = points->pdata[i];
        (self.json ? print_as_json : print_for_people)(each, heap_bounds_of(&self.runs, each));
        fflush(stdout);
    }
    request_clear(&given);
    return 0;
}
