#ifndef LULL_CORE_IN_PLACE_H
#define LULL_CORE_IN_PLACE_H

#include <lull/kit/young.h>

#pragma GCC visibility push(hidden)

/* After a real collection. */
void lull_in_place_learn(lull_young *young, const lull_pause *pause,
                         const lull_evacuation_totals *totals);

bool lull_may_promote_in_place(const lull_young *young, const lull_young_request *request);
lull_evacuation_totals lull_promote_in_place(lull_young *young, lull_pause *pause,
                                             const lull_young_request *request);

#pragma GCC visibility pop

#endif
