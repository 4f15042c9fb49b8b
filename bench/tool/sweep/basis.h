/* Measuring what "2x" and "2xmin" are twice of. */
#ifndef LULL_SWEEP_BASIS_H
#define LULL_SWEEP_BASIS_H

#include "multiple.h"

/* Always under the default collector, so that every collector gets the same heap. The runs are in
 * other processes, and are told of on stderr. Dies if there is no answer. */
uint64_t basis_measure(heap_basis basis, const json_t *live_settings, uint64_t time_limit_ns);

#endif
