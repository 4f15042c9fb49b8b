#include "requests.h"
#include "tool/sweep/support.h"
#include <math.h>

typedef struct timed_request {
    uint64_t due_ns, latency_ns; /* Little-endian. */
} timed_request;

void requests_read(int fd, run_result *result) {
    g_autoptr(GMappedFile) file = must_have(g_mapped_file_new_from_fd(fd, false, NULL));
    const timed_request *requests = (const void *)g_mapped_file_get_contents(file);
    size_t bytes = g_mapped_file_get_length(file), count = bytes / sizeof *requests;
    if (bytes % sizeof *requests)
        quit(EXIT_SYSTEM, "the program left %zu bytes in LULL_REQUESTS, and a request takes %zu",
             bytes, sizeof *requests);
    uint64_t first = UINT64_MAX, last = 0, done = 0;
    for (size_t i = 0; i < count; i++) {
        histogram_add(&result->latencies, GUINT64_FROM_LE(requests[i].latency_ns));
        first = MIN(first, GUINT64_FROM_LE(requests[i].due_ns));
        last = MAX(last, GUINT64_FROM_LE(requests[i].due_ns));
        done = MAX(done,
                   GUINT64_FROM_LE(requests[i].due_ns) + GUINT64_FROM_LE(requests[i].latency_ns));
    }
    if (last <= first) return;
    result->planned_s = (double)(last - first) / 1e9;
    result->taken_s = (double)(done - first) / 1e9;
    result->rate = (uint64_t)round((double)(count - 1) / result->planned_s);
}
