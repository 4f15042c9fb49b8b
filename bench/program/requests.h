/* The latencies that an open-loop program leaves in the file that LULL_REQUESTS names. */
#ifndef LULL_PROGRAM_REQUESTS_H
#define LULL_PROGRAM_REQUESTS_H

#include "tool/histogram.h"

/* Returns how many were due each second, or 0 if that cannot be told. Dies if the file is cut. */
uint64_t requests_read(int fd, histogram *latencies);

#endif
