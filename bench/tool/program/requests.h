/* The requests that a program has timed itself, in the file that LULL_REQUESTS names. */
#ifndef LULL_PROGRAM_REQUESTS_H
#define LULL_PROGRAM_REQUESTS_H

#include "tool/result/result.h"

/* Fills in the result's latencies, its rate, and how well that was kept. */
void requests_read(int fd, run_result *result);

#endif
