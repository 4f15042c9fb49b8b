/* Combinations that make no sense, though each of their values does. A sweep skips them. */
#ifndef LULL_SWEEP_MISFITS_H
#define LULL_SWEEP_MISFITS_H

#include "point.h"

/* Whether a refusal says that the collector does not go with an option, or with the program. */
bool blames_collector(const char *message);

/* Whether it says that, or that two options do not go together. Any other blames a value. */
bool blames_combination(const char *message);

/* Takes out the points that have a `misfit`, with one note for each reason. Dies if none is left.
 */
void misfits_drop(GPtrArray *points);

#endif
