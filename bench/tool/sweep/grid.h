/* From lists to every combination of their values. */
#ifndef LULL_SWEEP_GRID_H
#define LULL_SWEEP_GRID_H

#include "point.h"
#include "request.h"

/* Distinct points, each of them tried, without the misfits. Dies on bad usage. Without `split` each
 * list is one value, as in a printed command, whose absolute paths may have commas in them. */
GPtrArray *grid_of(const request *given, bool split);

#endif
