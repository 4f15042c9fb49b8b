/* The tables and charts of a report, described once, so that the page and --export only draw them.
 *
 *   {"tables": [{HEAD, "columns": [text], "rows": [[text]]}],
 *    "charts": [{HEAD, "kind": "lines" | "bars" | "stacked",
 *                "x": {"label", "log", "categories": [text] or absent}, "y": {"label", "log"},
 *                "series": [{"name", "points": [{"x", "y", "low", "high"}]}],
 *                "empty": the reason, or absent}]}
 *
 * HEAD is "id", "title", "caption", "section", "workload" and "heap". An id is unique, fit for a
 * file's name, and names the workload and heap. "workload" is a group's `experiment`, and "heap" a
 * group's `heap`; each is null for what spans several. With categories, a point's x indexes them;
 * bars and stacks always have them, and lines may. An unknown "low" or "high" is null.
 *
 * The sections, in their order:
 *   overview        across workloads
 *   axes            against each swept option; "workload" is null if the option changes the work
 *   cost            time lost, the longest loss, wall and CPU time and their overheads against heap
 *                   size; the split of CPU time
 *   responsiveness  pause and latency percentiles; minimum and bounded mutator utilisation
 *   memory          the heap in use over time, and its integral
 *   counters        of collectors and policies, and the machine's by phase
 *
 * So time against heap, percentiles and utilisation are all here, and the page needs none of its
 * own. */
#ifndef LULL_REPORT_EXHIBITS_H
#define LULL_REPORT_EXHIBITS_H

#include "report.h"

/* For the page: the curves of a large report have fewer points. The caller owns the result. */
json_t *exhibits_of(const report *whole);

/* With every point. */
json_t *exhibits_in_full(const report *whole);

/* Only the overview's, if there is a baseline or more than one workload to set side by side. */
json_t *exhibits_across_workloads(const report *whole);

#endif
