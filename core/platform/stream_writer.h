/* A process's end of the stream to the tool. It needs nothing else of lull, so that a probe of
 * another collector can link it alone. */
#ifndef LULL_CORE_STREAM_WRITER_H
#define LULL_CORE_STREAM_WRITER_H

#include <lull/stream.h>

#pragma GCC visibility push(hidden)

/* NULL unless the tool measures this process. Otherwise the stream is locked until it is left, and
 * the calls that take it may be used. */
lull_stream *lull_stream_enter(void);
void lull_stream_leave(void);

/* Tells the tool, if there is one, of a heap that it does not see. */
void lull_stream_count_foreign_heap(void);

/* The first copies any text. The second takes a string constant, and copies it only once. */
lull_stream_text lull_stream_copy(lull_stream *stream, const char *text);
lull_stream_text lull_stream_name(lull_stream *stream, const char *name);

/* A full ring drops the event, and counts it. */
void lull_stream_put(lull_stream *stream, const lull_event *event);

/* For an event that may yet grow. The next put replaces it. */
void lull_stream_draft(lull_stream *stream, const lull_event *event);

/* Once the first heap's description is whole. */
void lull_stream_count_heap(lull_stream *stream);

/* Adds what a heap has done since `reported`, and brings that up to date. */
void lull_stream_add_stats(lull_stream *stream, lull_stats *reported, const lull_stats *now);

/* NULL if there are too many names. */
uint64_t *lull_stream_counter(lull_stream *stream, const char *name);

#pragma GCC visibility pop

#endif
