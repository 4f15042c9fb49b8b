/* Which binaries a result comes from. */
#ifndef LULL_SWEEP_BUILD_H
#define LULL_SWEEP_BUILD_H

#include "support.h"

/* Absolute. */
const char *tool_path(void);

/* {"build": a digest of the tool and the library, "modules": one of each module and input file
 * in `settings`}, from the files as they are now. */
json_t *build_of(const json_t *settings);

/* Whether two objects have the same of those two members. */
bool same_build(const json_t *one, const json_t *other);

#endif
