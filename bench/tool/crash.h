/* The backtrace of a crash, which may be in a plug-in. */
#ifndef LULL_TOOL_CRASH_H
#define LULL_TOOL_CRASH_H

#include <stddef.h>

enum { MOST_FRAMES = 24 };

typedef struct crash_trace {
    int depth;
    void *frames[MOST_FRAMES];
} crash_trace;

/* From now on a crash fills `trace`, or prints one to standard error if that is NULL. The process
 * then dies of the signal as before. A sanitizer's handlers are left alone. */
void crash_watch(crash_trace *trace);

/* The trace may be a forked child's. */
void crash_print(const crash_trace *trace, int descriptor);

#endif
