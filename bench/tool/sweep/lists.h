/* Cutting a list into its values. */
#ifndef LULL_SWEEP_LISTS_H
#define LULL_SWEEP_LISTS_H

#include "support.h"

/* `option` is NULL for a list of names. Dies on an empty item, or on commas that may mean either.
 */
GStrv list_split(const char *list, const lull_option *option);

/* The same, but the whole list is one value unless `split`. */
GStrv list_items(const char *list, const lull_option *option, bool split);

#endif
