/* A breadth-first walk of the live objects, which remembers how it reached each. */
#ifndef LULL_CORE_SURVEY_H
#define LULL_CORE_SURVEY_H

#include "control/control.h"
#include <lull/leaks.h>

#pragma GCC visibility push(hidden)

/* `from` is the index of the holder's sighting, or a root's address with FROM_ROOT added. */
typedef struct sighting {
    lull_ref object;
    uintptr_t from;
} sighting;

#define FROM_ROOT ((uintptr_t)1 << 63)

typedef struct survey {
    lull_pause pause;
    sighting *sightings; /* The nearest first. */
    size_t count, strong_count, mapped_bytes;
    lull_bitmap seen;
    lull_ref subject; /* Where it is now. */
} survey;

/* Stops the world, collects and walks. `subject` is kept alive, but is no root. If it returns true,
 * end the survey. */
bool lull_survey_begin(survey *self, lull_mutator *m, lull_ref subject);
void lull_survey_end(survey *self);

/* Room for a struct and the array after it; NULL, with the thread's error set, if there is none. */
void *lull_new_result(lull_thread *thread, size_t head_bytes, size_t count, size_t each_bytes);

#pragma GCC visibility pop

#endif
