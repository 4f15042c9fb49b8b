/* What a cycle, its phases and its pacing share. */
#ifndef LULL_CORE_PHASES_H
#define LULL_CORE_PHASES_H

#include "heap/runtime.h"
#include <lull/kit/cycle.h>

#define EXCLUSIVE (UINT32_C(1) << 31)
#define MILLION 1000000
#define NOT_PACING UINT32_MAX
#define NAP_NS (50 * LULL_MICROSECOND)

/* Takes a step of the open phase, beside whoever else does. Returns whether there was work. */
__attribute__((visibility("hidden"))) bool lull_step_in_company(lull_cycle *cycle, unsigned lane);

#endif
