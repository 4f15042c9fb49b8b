/* The library reports failure by value. Every `lull_error *` parameter may be NULL. */
#ifndef LULL_ERROR_H
#define LULL_ERROR_H

#include <lull/base.h>

LULL_BEGIN_DECLS

typedef enum lull_status {
    LULL_OK,
    LULL_INVALID,       /* A bad argument, or one past a stated limit. */
    LULL_OUT_OF_MEMORY, /* The heap, a root stack or a root table is full. */
    LULL_SYSTEM,        /* The kernel or a library refused. */
    LULL_CORRUPT,       /* The verifier found a broken invariant. */
} lull_status;

typedef struct lull_error {
    lull_status status;
    char message[380];
} lull_error;

/* Fills `error` and returns false. */
bool lull_fail(lull_error *error, lull_status status, const char *format, ...) LULL_COLD
    __attribute__((format(printf, 3, 4)));

LULL_END_DECLS

#endif
