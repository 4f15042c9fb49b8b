/* The machine that a run was made on. */
#ifndef LULL_SWEEP_MACHINE_H
#define LULL_SWEEP_MACHINE_H

#include "support.h"

/* Read afresh each time, because a governor can change during a sweep. */
json_t *machine_now(void);

#endif
