/* The marker's step, as a template, for a collector that moves objects beside the mutators and lets
 * the next marking update the references to them. Instantiate it once, and set the marker's `step`:
 *
 *     static size_t mark_step(void *marker, unsigned worker, bool alone) {
 *         return lull_mark_loop(marker, worker, alone, heal);
 *     }
 *
 * `heal` sees each slot of each marked object and of the root tables, perhaps twice and on two
 * threads at once. Stacks and the inbox must hold only good references: heal those as they are
 * read. */
#ifndef LULL_KIT_MARK_LOOP_H
#define LULL_KIT_MARK_LOOP_H

#include <lull/kit/detail/marking.h>

/* With a LULL_INLINE hook, there is no call for each slot. */
LULL_INLINE size_t lull_mark_loop(lull_marker *marker, unsigned worker, bool alone,
                                  lull_heal_hook *heal) {
    return lull_marking_step(marker, worker, alone, heal);
}

#endif
