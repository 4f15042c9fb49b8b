#include "verdict.h"
#include <inttypes.h>
#include <string.h>

/* For "%.*s": the program may have left it without an end. */
#define MESSAGE(error) (int)sizeof(error).message, (error).message

static _Noreturn void quit_for_lack_of_heap(const program_plan *plan, const process *ended,
                                            const lull_stream *stream) {
    const char *name = plan->path;
    if (stream->greeting.refused_version)
        quit(EXIT_USAGE,
             "%s links another release of lull, whose stream has version %" PRIu32
             " where this tool's has %d or another layout: link it again",
             name, stream->greeting.refused_version, LULL_STREAM_VERSION);
    if (!stream->greeting.writer)
        quit(EXIT_USAGE, "%s exited with status %d and reported nothing: it does not link %s", name,
             ended->exit_status,
             is_stock(plan->run.collector_text) ? "lull-stock.o"
                                                : "lull, or links one that is too old");
    quit(EXIT_USAGE, "%s links lull, but exited with status %d and never created a heap%s", name,
         ended->exit_status,
         stream->foreign_heaps ? ". A process that it started did, and is not measured" : "");
}

void quit_unless_measured(const program_plan *plan, const process *ended,
                          const stream_reader *reader) {
    const lull_stream *stream = reader->stream;
    if (ended->interruption && stream->heaps) return;
    if (ended->interruption)
        quit(EXIT_BY_SIGNAL + ended->interruption, "interrupted before the program had a heap");
    if (stream->corruption.status)
        quit(EXIT_CORRUPT, "the heap is corrupt: %.*s", MESSAGE(stream->corruption));
    /* A host may get over a refusal, by asking for another heap. */
    if (stream->refusal.status && (!stream->heaps || ended->exit_status))
        quit(stream->refusal.status == LULL_INVALID ? EXIT_USAGE : EXIT_SYSTEM, "%.*s",
             MESSAGE(stream->refusal));
    if (stream->shortage.status && ended->exit_status)
        quit(EXIT_OUT_OF_MEMORY, "%.*s", MESSAGE(stream->shortage));
    if (ended->signal)
        quit(ended->exit_status, "%s was ended by signal %d (%s)", plan->path, ended->signal,
             strsignal(ended->signal));
    if (!stream->heaps) quit_for_lack_of_heap(plan, ended, stream);
    if (reader->damaged) quit(EXIT_SYSTEM, "%s has damaged its own measurements", plan->path);
    if (plan->member && ended->exit_status)
        quit(EXIT_SYSTEM, "%s failed, with status %d. It needs Debian's %s, as when it was built",
             plan->member->name, ended->exit_status, plan->member->packages);
}

int warn_of_gaps(const process *ended, const lull_stream *stream) {
    if (stream->foreign_heaps)
        fprintf(stderr, "lull: other processes created %" PRIu32 " heaps, which are not measured\n",
                stream->foreign_heaps);
    if (ended->interruption) return EXIT_BY_SIGNAL + ended->interruption;
    if (stream->refusal.status)
        fprintf(stderr, "lull: a heap was refused: %.*s\n", MESSAGE(stream->refusal));
    if (stream->unsettled_heaps)
        fputs("lull: the program skipped its exit handlers, so the totals of allocation and the "
              "counters end at its last collection\n",
              stderr);
    if (ended->exit_status)
        fprintf(stderr, "lull: the program exited with status %d\n", ended->exit_status);
    if (!stream->shortage.status) return 0;
    fprintf(stderr, "lull: the program went on after this: %.*s\n", MESSAGE(stream->shortage));
    return EXIT_OUT_OF_MEMORY;
}
