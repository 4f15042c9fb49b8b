/* Copying and filling the elements of long arrays of references, without holding up a pause.
 *
 * Both calls may be safepoints, so they take roots, and count from an array's first element. Other
 * threads may see the work half done. */
#ifndef LULL_ARRAYS_H
#define LULL_ARRAYS_H

#include <lull/roots.h>

LULL_BEGIN_DECLS

/* As lull_copy does, so the two ranges may overlap. */
void lull_copy_elements(lull_mutator *m, const lull_root *to, size_t to_index,
                        const lull_root *from, size_t from_index, size_t count);

void lull_fill_elements(lull_mutator *m, const lull_root *array, size_t index, size_t count,
                        const lull_root *value);

LULL_END_DECLS

#endif
