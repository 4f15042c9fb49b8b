#include "crash.h"
#include <execinfo.h>
#include <signal.h>
#include <unistd.h>

/* The handler's own, and the kernel's return from it. */
enum { HANDLER_FRAMES = 2 };

static crash_trace *kept;

void crash_print(const crash_trace *trace, int descriptor) {
    static const char head[] = "\n  Backtrace ('addr2line -fie FILE OFFSET' names a frame):\n";
    if (trace->depth > HANDLER_FRAMES && write(descriptor, head, sizeof head - 1) > 0)
        backtrace_symbols_fd(trace->frames + HANDLER_FRAMES, trace->depth - HANDLER_FRAMES,
                             descriptor);
}

static void on_crash(int signal) {
    crash_trace trace;
    trace.depth = backtrace(trace.frames, MOST_FRAMES);
    if (kept)
        *kept = trace;
    else
        crash_print(&trace, STDERR_FILENO);
    raise(signal);
}

void crash_watch(crash_trace *trace) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
    void *frame;
    backtrace(&frame, 1); /* The first call loads the unwinder, which a handler must not. */
    kept = trace;
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction before, ours = {.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND};
        if (!sigaction(signals[i], NULL, &before) && before.sa_handler == SIG_DFL)
            sigaction(signals[i], &ours, NULL);
    }
}
