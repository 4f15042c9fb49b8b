/* The tool's end of <lull/stream.h>. A program's stray store can reach that memory, so nothing in
 * it is used unchecked. */
#ifndef LULL_PROGRAM_STREAM_READER_H
#define LULL_PROGRAM_STREAM_READER_H

#include "shared_file.h"
#include "tool/run/runner.h"
#include "tool/sweep/support.h"
#include <lull/stream.h>

typedef struct stream_reader {
    shared_file file;
    lull_stream *stream;
    char *address; /* The value of LULL_STREAM_VARIABLE. */
    uint64_t capacity, read;
    GHashTable *texts;
    bool damaged;
} stream_reader;

stream_reader stream_reader_new(uint64_t capacity);
void stream_reader_clear(stream_reader *self);

bool stream_has_description(const stream_reader *self);

/* UTF-8 that lasts as long as the reader. The second gives "?" for NULL. */
const char *stream_text(stream_reader *self, lull_stream_text text);
const char *stream_name(stream_reader *self, lull_stream_text text);

/* From the name of each option of the heap and its collector to its value. */
json_t *stream_options(stream_reader *self);

/* False if there is no event to read. */
bool stream_next(stream_reader *self, lull_event *event);

/* These three are for when the program has ended. */
bool stream_draft(stream_reader *self, lull_event *event);
snapshot stream_totals(stream_reader *self);
void stream_profile(stream_reader *self, lull_profile *profile);

#endif
