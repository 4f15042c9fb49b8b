/* The heap of one run from pause to pause: its occupancy, and its regions if they were mapped. */
#ifndef LULL_REPORT_HISTORY_H
#define LULL_REPORT_HISTORY_H

#include "record.h"

/* Of bounded size: a long run is thinned to its longest pauses and an even spread of the others,
 * and the more so, the more files the report has to cover. */
json_t *history_of(const record *run, size_t files);

#endif
