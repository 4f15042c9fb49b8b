/* What --histogram and --path-to find, and what is said when memory runs out. */
#ifndef LULL_TOOL_LEAKS_H
#define LULL_TOOL_LEAKS_H

#include "plan.h"
#include <stdio.h>

/* Zeroed is empty. */
typedef struct findings {
    lull_histogram *before, *histogram, *growth;
    lull_path *path;
    lull_error no_path;
} findings;

/* Before and after the timed part, if the plan asks. Each is a full collection. */
void findings_begin(findings *self, const run_plan *plan, lull_mutator *m);
void findings_end(findings *self, const run_plan *plan, lull_mutator *m);

/* Whatever the plan asks: the path leads to the type that has grown most, or else is largest. */
void findings_explain_shortage(findings *self, const run_plan *plan, lull_mutator *m);

void findings_print(const findings *self, FILE *out, size_t most_rows);
json_t *findings_json(const findings *self);
void findings_free(findings *self);

#endif
