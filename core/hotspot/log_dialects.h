/* The names that each of HotSpot's collectors gives to its events. */
#ifndef LULL_CORE_LOG_DIALECTS_H
#define LULL_CORE_LOG_DIALECTS_H

#include <lull/error.h>

#pragma GCC visibility push(hidden)

typedef struct translation {
    const char *kind, *name;
} translation;

/* Each table ends with the name for any other kind, which may be NULL for a phase. */
typedef struct lull_dialect {
    const char *name, *collector, *young_pool, *old_pool;
    const char *phase_tags;
    const char *cycle, *marking; /* NULL unless lines of these names enclose the phases. */
    const translation *pauses, *phases;
} dialect;

/* By a descriptor's `log_dialect`, which may be NULL. NULL if there is no such dialect. */
const dialect *lull_dialect_named(const char *name);

const char *lull_translate(const translation *table, const char *kind);

#pragma GCC visibility pop

#endif
