#ifndef LULL_CORE_NEPOTISM_H
#define LULL_CORE_NEPOTISM_H

#include <lull/kit/young.h>

#pragma GCC visibility push(hidden)

/* Around each young collection. The first may take back the request to promote everything. */
void lull_nepotism_adjust(lull_young *young, lull_young_request *request);
void lull_nepotism_learn(lull_young *young, const lull_evacuation_totals *totals);

/* In the pauses that begin and end a cycle's marking. */
void lull_nepotism_begin_marking(lull_young *young);
void lull_nepotism_end_marking(lull_young *young);

#pragma GCC visibility pop

#endif
