/* What the `lull` tool needs of a heap, and the parts of lull_heap_create, which obeys the `lull
 * run` that launched the process, if one did. */
#ifndef LULL_KIT_MEASURING_H
#define LULL_KIT_MEASURING_H

#include <lull/kit/base.h>

/* Whether the tool launched this process, and measures it. */
bool lull_is_measured(void);

/* With just this collector and these options. */
lull_heap *lull_heap_create_as_given(const lull_collector *collector, const char *options,
                                     lull_error *error);

/* Has a new heap report to the tool, if there is one. False if there is no memory for that. */
bool lull_measure(lull_heap *heap);

/* The heap's verifier, or NULL if it has not needed one yet. */
const lull_verifier *lull_verifier_of(const lull_heap *heap);

/* A collection that the options for requests do not change. */
void lull_collect_because(lull_thread *thread, lull_collection collection, const char *cause);

/* Tells the tool, if there is one, of a heap that is refused, is full or is corrupt. */
void lull_report_failure(const lull_error *error);

#endif
