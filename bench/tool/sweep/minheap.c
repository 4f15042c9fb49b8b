/* lull minheap: double the heap until a run completes, and then bisect. */
#include "child.h"
#include "grid.h"
#include "tool/arguments/arguments.h"
#include "tool/program/suite.h"
#include <stdio.h>

#define FIRST_HEAP_OF_PROGRAM (UINT64_C(64) << 20)

typedef struct search {
    uint64_t repeat, precision, time_limit_ns, json;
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
        {"repeat", LULL_OPTION_COUNT, offsetof(search, repeat), "1", 1, 1000,
         "Runs that must all complete for a heap to be enough"},
        {"precision", LULL_OPTION_PERCENT, offsetof(search, precision), "1", 0, 50,
         "Stop when a heap that is smaller by no more than this, or by 64K, has failed"},
        TIME_LIMIT_OPTION(offsetof(search, time_limit_ns)),
        {"json", LULL_OPTION_FLAG, offsetof(search, json), "off", 0, 1,
         "Print a JSON object for each combination"},
        {0},
    },
};

typedef struct bounds {
    uint64_t too_small, enough; /* 0 until one is found. */
    outcome failure;            /* At `too_small`. */
} bounds;

/* Once a larger heap has worked, a time-out means thrashing, and bad usage means that the heap has
 * too few blocks. Any other failure is a fault, which must not pass for a lack of memory. */
static bool lacked_room(const child *ended, const bounds *known) {
    return ended->outcome == OUTCOME_OUT_OF_MEMORY ||
           (known->enough &&
            (ended->outcome == OUTCOME_TIMEOUT || ended->exit_status == EXIT_USAGE));
}

static void probe(const search *self, const point *each, uint64_t bytes, bounds *known) {
    g_autofree char *what = describe(each->config);
    g_auto(GStrv) command = run_command(each->settings, bytes);
    for (uint64_t i = 0; i < self->repeat; i++) {
        fprintf(stderr, "%s in %s: ", what, lull_format_size(bytes).text);
        g_auto(child) ended =
            child_run(command, is_of_program(each->settings), self->time_limit_ns);
        fprintf(stderr, "%s\n", outcome_names[ended.outcome]);
        if (ended.outcome == OUTCOME_OK) continue;
        if (!lacked_room(&ended, known)) child_quit_search(&ended);
        known->too_small = bytes;
        known->failure = ended.outcome;
        return;
    }
    known->enough = bytes;
}

static uint64_t in_grains(uint64_t bytes) { return MAX(bytes / HEAP_GRAIN, 1) * HEAP_GRAIN; }

static bounds find_bounds(const search *self, const point *each) {
    bounds known = {0};
    uint64_t first = each->heap_bytes ? each->heap_bytes : FIRST_HEAP_OF_PROGRAM;
    for (uint64_t bytes = in_grains(first); !known.enough; bytes *= 2)
        probe(self, each, bytes, &known);
    while (known.enough - known.too_small > MAX(known.enough * self->precision / 100, HEAP_GRAIN))
        probe(self, each, in_grains((known.too_small + known.enough) / 2), &known);
    return known;
}

static void print_as_json(const point *each, bounds found) {
    g_autoptr(json_t) object =
        json_pack("{sO sI sI ss?}", "config", each->config, "heap_bytes", (json_int_t)found.enough,
                  "too_small_bytes", (json_int_t)found.too_small, "too_small_outcome",
                  found.too_small ? outcome_names[found.failure] : NULL);
    if (each->simulated) json_object_set_new(object, "simulated", json_true());
    json_dumpf(object, stdout, 0);
    putchar('\n');
}

static void print_for_people(const point *each, bounds found) {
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
        (self.json ? print_as_json : print_for_people)(each, find_bounds(&self, each));
        fflush(stdout);
    }
    request_clear(&given);
    return 0;
}
