/* Whether an open-loop run fell behind its rate for good. Its latency is then that of a queue,
 * which only the run's end has kept from growing. */
#ifndef LULL_TOOL_SATURATION_H
#define LULL_TOOL_SATURATION_H

#include <math.h>
#include <stdbool.h>

/* `planned_s` is when the last step was due. A short run may merely have ended in a pause. */
static inline bool is_saturated(double planned_s, double taken_s) {
    return taken_s - planned_s > fmax(0.02 * planned_s, fmin(0.02, planned_s / 2));
}

#endif
