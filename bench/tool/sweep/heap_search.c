#include "heap_search.h"
#include <stdio.h>

#define FIRST_HEAP_OF_PROGRAM (UINT64_C(64) << 20)

/* Once a larger heap has worked, a time-out means thrashing, and bad usage means that the heap has
 * too few blocks. Any other failure is a fault, which must not pass for a lack of memory. */
static bool lacked_room(const child *ended, const heap_bounds *known) {
    return ended->outcome == OUTCOME_OUT_OF_MEMORY ||
           (known->enough &&
            (ended->outcome == OUTCOME_TIMEOUT || ended->exit_status == EXIT_USAGE));
}

static void probe(const heap_search *self, const point *each, uint64_t bytes, heap_bounds *known) {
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

heap_bounds heap_bounds_of(const heap_search *self, const point *each) {
    heap_bounds known = {0};
    uint64_t first = each->heap_bytes ? each->heap_bytes : FIRST_HEAP_OF_PROGRAM;
    for (uint64_t bytes = in_grains(first); !known.enough; bytes *= 2)
        probe(self, each, bytes, &known);
    while (known.enough - known.too_small > MAX(known.enough * self->precision / 100, HEAP_GRAIN))
        probe(self, each, in_grains((known.too_small + known.enough) / 2), &known);
    return known;
}
