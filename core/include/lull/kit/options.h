/* Which of a heap's options its user gave. */
#ifndef LULL_KIT_OPTIONS_H
#define LULL_KIT_OPTIONS_H

#include <lull/kit/base.h>

/* The word that gave an option, as it was typed; NULL if it has its default. */
const char *lull_option_given(const lull_heap *heap, const char *name);

/* Fails with "FIRST and SECOND contradict each other: WHY", as they were typed. */
bool lull_fail_contradiction(const lull_heap *heap, const char *first, const char *second,
                             const char *why, lull_error *error);

/* Says, in `start`, that no pause will be sized from the target. See lull_heap_warning. */
void lull_ignore_pause_target(lull_heap *heap, const char *why);

#endif
