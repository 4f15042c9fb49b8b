/* The values in one option's list, as commands take them and as records name them. */
#ifndef LULL_SWEEP_VALUES_H
#define LULL_SWEEP_VALUES_H

#include "support.h"

/* From each distinct value, in its canonical form, to its label. `labels` has the same for every
 * earlier list of this option, and grows, so that a value has one label in a whole sweep. Dies on
 * a bad value. */
json_t *values_labelled(const lull_option *option, GStrv items, json_t *labels);

bool has_label(json_t *labels, const char *name);

#endif
