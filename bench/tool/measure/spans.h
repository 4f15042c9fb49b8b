/* Times in which a thread could not run. */
#ifndef LULL_TOOL_SPANS_H
#define LULL_TOOL_SPANS_H

#include <stddef.h>
#include <stdint.h>

typedef struct time_span {
    int64_t thread, start, end;
} time_span;

typedef struct time_spans {
    time_span *at;
    size_t count;
} time_spans;

static inline int64_t span_length(time_span self) { return self.end - self.start; }

/* By thread, and then by start. */
void spans_sort(time_spans self);

/* Shows `visit` what each thread lost: the pauses and its own stalls, joined where they touch. With
 * no stall at all, it is shown the pauses once. Both must be sorted. */
void spans_visit_threads(time_spans pauses, time_spans stalls,
                         void (*visit)(void *context, time_spans lost), void *context);

#endif
