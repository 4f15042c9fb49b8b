/* What the files of the space of lines share. */
#ifndef LULL_CORE_LINES_H
#define LULL_CORE_LINES_H

#include "spaces/spaces.h"
#include <lull/kit/lines.h>

#pragma GCC visibility push(hidden)

/* Empty at the block's end. */
lull_span lull_next_hole(const lull_lines *lines, lull_span *unsearched);

/* Takes a listed block that is likely to have a hole of `bytes`, from the calling thread's home or
 * else from any of the next `homes`. LULL_NO_BLOCK if there is none. */
uint32_t lull_lines_take_listed(lull_lines *lines, size_t bytes, unsigned homes);

#pragma GCC visibility pop

#endif
