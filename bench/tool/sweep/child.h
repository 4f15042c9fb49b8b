/* One `lull run` in a process of its own. */
#ifndef LULL_SWEEP_CHILD_H
#define LULL_SWEEP_CHILD_H

#include "support.h"

typedef enum outcome {
    OUTCOME_OK,
    OUTCOME_OUT_OF_MEMORY,
    OUTCOME_TIMEOUT,
    OUTCOME_CRASH,
    OUTCOME_CORRUPT,
    OUTCOME_ERROR,
    OUTCOME_REFUSED, /* By the machine, for a limit of its own. That says nothing of the run. */
} outcome;

extern const char *const outcome_names[];

typedef struct child {
    outcome outcome;
    int exit_status; /* 128 + N if signal N ended it. */
    uint64_t elapsed_ns, max_rss_bytes;
    json_t *result; /* NULL unless the outcome is OUTCOME_OK. */
    char *message;  /* The end of what it wrote to stderr, as UTF-8. */
} child;

/* The row for a command's table of numbers. */
#define TIME_LIMIT_OPTION(offset)                                                                  \
    {                                                                                              \
        "time-limit", LULL_OPTION_TIME, offset, "600s", 1000000, UINT64_C(1000000000000000),       \
            "After which a run is killed"                                                          \
    }

/* Does not return if either process is interrupted, and starts again if one was suspended, since
 * such a run says nothing. The child never outlives this process. */
child child_run(GStrv command, bool of_program, uint64_t limit_ns);

/* For a failure that a search cannot take for an answer. */
_Noreturn void child_quit_search(const child *ended);

void child_clear(child *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(child, child_clear)

#endif
