#include "spans.h"
#include "tool/tool.h"
#include <stdlib.h>
#include <sys/param.h>

static int by_thread_and_start(const void *left, const void *right) {
    const time_span *a = left, *b = right;
    if (a->thread != b->thread) return a->thread < b->thread ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

void spans_sort(time_spans self) {
    if (self.count) qsort(self.at, self.count, sizeof(time_span), by_thread_and_start);
}

static time_spans join(time_spans a, time_spans b, time_span *room) {
    time_spans both = {room};
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        bool from_a = j == b.count || (i < a.count && a.at[i].start <= b.at[j].start);
        time_span next = from_a ? a.at[i++] : b.at[j++];
        if (both.count && next.start <= both.at[both.count - 1].end)
            both.at[both.count - 1].end = MAX(both.at[both.count - 1].end, next.end);
        else
            both.at[both.count++] = next;
    }
    return both;
}

void spans_visit_threads(time_spans pauses, time_spans stalls,
                         void (*visit)(void *context, time_spans lost), void *context) {
    time_span *room = must_allocate((pauses.count + stalls.count) * sizeof *room);
    if (!stalls.count) visit(context, join(pauses, stalls, room));
    for (size_t first = 0, end = 0; first < stalls.count; first = end) {
        while (end < stalls.count && stalls.at[end].thread == stalls.at[first].thread) end++;
        visit(context, join(pauses, (time_spans){stalls.at + first, end - first}, room));
    }
    free(room);
}
