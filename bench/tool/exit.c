#include "tool.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void (*pending_act)(void *);
static void *act_context;

void before_dying(void (*last_act)(void *), void *context) {
    pending_act = last_act;
    act_context = context;
}

void die(const lull_error *error) { die_explaining(error, NULL, NULL); }

void die_explaining(const lull_error *error, void (*explain)(void *), void *context) {
    static __thread bool dying;
    if (pending_act && !dying) {
        dying = true;
        pending_act(act_context);
    }
    static const int statuses[] = {[LULL_OK] = EXIT_SYSTEM,
                                   [LULL_INVALID] = EXIT_USAGE,
                                   [LULL_OUT_OF_MEMORY] = EXIT_OUT_OF_MEMORY,
                                   [LULL_SYSTEM] = EXIT_SYSTEM,
                                   [LULL_CORRUPT] = EXIT_CORRUPT};
    /* Never unlocked: of several threads that fail at once, one speaks. */
    flockfile(stderr);
    fprintf(stderr, "%slull: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", error->message);
    if (explain) explain(context);
    _exit(statuses[error->status]);
}

void *must_have(void *memory) {
    if (!memory) die(&(lull_error){LULL_SYSTEM, "the process has run out of memory"});
    return memory;
}

void *must_allocate(size_t bytes) {
    bytes += 64 - bytes % 64;
    return memset(must_have(aligned_alloc(64, bytes)), 0, bytes);
}
