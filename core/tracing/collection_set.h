/* An evacuation's blocks, before it and after it. */
#ifndef LULL_CORE_COLLECTION_SET_H
#define LULL_CORE_COLLECTION_SET_H

#include <lull/kit/evacuator.h>

#pragma GCC visibility push(hidden)

/* Empties `young`, and takes the evacuator's regions too. */
void lull_condemn_collection_set(lull_evacuator *evacuator, lull_block_list *young,
                                 unsigned workers);
void lull_release_collection_set(lull_evacuator *evacuator, unsigned workers,
                                 lull_evacuation_totals *totals);

#pragma GCC visibility pop

#endif
