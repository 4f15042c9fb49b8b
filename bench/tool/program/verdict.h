/* Whether a program's run counts, and what its user should know of it. */
#ifndef LULL_PROGRAM_VERDICT_H
#define LULL_PROGRAM_VERDICT_H

#include "plan.h"
#include "process.h"
#include "stream_reader.h"

/* Dies, with the exit status that `lull run` has for the cause, if there is no result. */
void quit_unless_measured(const program_plan *plan, const process *ended,
                          const stream_reader *reader);

/* Says on stderr what the result leaves out, and returns the tool's exit status. */
int warn_of_gaps(const process *ended, const lull_stream *stream);

#endif
