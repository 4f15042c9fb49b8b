/* One round of the check: a random program, in a process and a heap of its own. */
#ifndef LULL_CHECK_ROUND_H
#define LULL_CHECK_ROUND_H

#include "journal.h"
#include "tool/arguments/policies.h"

typedef struct round_plan {
    const lull_collector *collector;
    const char *options; /* The user's, which override those that the seed picks. */
    uint64_t seed, operations, threads, without;
    bool scheduled;
    policy_modules policies; /* That those options name. */
} round_plan;

typedef enum verdict { PASSED, FAILED, HUNG } verdict;

/* Forks, and leaves the story in `log`. */
verdict round_run(const round_plan *plan, journal *log);

/* In the child. It does not return. */
_Noreturn void round_play(const round_plan *plan, journal *log);

/* The seed's choice of heap options, followed by the user's. The caller frees it. */
char *round_options(const round_plan *plan, bool has_cycle, bool has_young);

#endif
