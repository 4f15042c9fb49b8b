/* The memory through which a program reports to the `lull run` that launched it. Hosts need none of
 * this.
 *
 * The tool creates a file, and names it in the environment as TOKEN:PATH. The first process to load
 * lull maps it and becomes its only writer. What is written there outlives a crash or _exit. */
#ifndef LULL_STREAM_H
#define LULL_STREAM_H

#include <lull/numa.h>
#include <lull/profile.h>
#include <lull/telemetry.h>

#define LULL_STREAM_VARIABLE "LULL_STREAM"

/* Raise it with any change to the meaning or the layout of what follows, lull_event's included. */
#define LULL_STREAM_VERSION 2

/* Where a text starts in the stream's `texts`, or 0 for NULL. An event has one in place of each of
 * its pointers. */
typedef uint32_t lull_stream_text;

/* The same in every version. */
typedef struct lull_stream_greeting {
    uint64_t token; /* Tells the stream from whatever else a stale path may lead to. */
    uint32_t version, bytes;
    uint32_t refused_version; /* Of a library that could not write this one. */
    uint32_t writer;          /* Its process id. */
} lull_stream_greeting;

enum { LULL_STREAM_OPTIONS = 256, LULL_STREAM_TEXT_BYTES = 1 << 16 };

/* Of the first heap. */
typedef struct lull_stream_description {
    lull_stream_text collector, log_dialect, warning, numa_policy, topology;
    uint32_t option_count;
    struct lull_stream_option {
        lull_stream_text name, value;
    } options[LULL_STREAM_OPTIONS];
} lull_stream_description;

/* Over all heaps: counts are summed, limits and peaks are the largest, and sizes the latest. */
typedef struct lull_stream_totals {
    lull_stats stats;
    uint32_t counter_count, node_count, counts_copies;
    struct lull_stream_counter {
        lull_stream_text name;
        uint64_t value;
    } counters[LULL_MAX_COUNTERS];
    unsigned node_numbers[LULL_MAX_NODES];
    lull_node_figures nodes[LULL_MAX_NODES];
    lull_profile profile; /* Of the heap that was settled last. */
} lull_stream_totals;

/* The ring of events follows it. While the writer runs, the tool reads only the ring, the texts,
 * and the description once `heaps` is above 0. */
typedef struct lull_stream {
    lull_stream_greeting greeting;
    uint32_t heaps;
    uint32_t unsettled_heaps; /* Their totals are as of their last pause or phase. */
    uint32_t foreign_heaps;   /* Of other processes, which are not measured. */
    lull_error refusal, shortage, corruption; /* The first of each. */
    lull_stream_description description;
    lull_stream_totals totals;

    lull_event draft; /* Unless it has no kind, a last event that could still have grown. */

    /* Event n is at (n - origin) % capacity. The writer moves the origin only when all have been
     * read, so that it keeps to the first few pages. Each side releases its own count. */
    uint64_t capacity, origin, written, read;

    uint32_t text_bytes;
    char texts[LULL_STREAM_TEXT_BYTES];
} lull_stream;

#endif
