/* The parent's side of a round: it watches for a crash or a hang. */
#include "round.h"
#include "tool/tool.h"
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* An operation takes microseconds, and a collection of so small a heap milliseconds. */
enum { TICK_MS = 250, SILENT_TICKS = 20 };

/* By a debugger, or by Ctrl-Z. The state follows the name, which is in parentheses. */
static bool is_stopped(pid_t child) {
    char *path = text_of("/proc/%d/stat", child), line[256] = "";
    FILE *file = fopen(path, "re");
    free(path);
    const char *name_end = file && fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    if (file) fclose(file);
    return name_end && name_end[1] && (name_end[2] == 't' || name_end[2] == 'T');
}

/* The pipe closes when the child ends. Returns false if it stopped getting anywhere first. */
static bool await_end(pid_t child, int pipe_end, const journal *log) {
    uint64_t heartbeat = 0;
    for (int silent = 0; silent < SILENT_TICKS;) {
        if (poll(&(struct pollfd){pipe_end, POLLIN}, 1, TICK_MS) > 0) return true;
        uint64_t now = LULL_GET(log->heartbeat);
        silent = now == heartbeat && !is_stopped(child) ? silent + 1 : 0;
        heartbeat = now;
    }
    return false;
}

verdict round_run(const round_plan *plan, journal *log) {
    journal_clear(log);
    fflush(NULL);
    int ends[2], status = 0;
    pid_t child = pipe(ends) ? -1 : fork();
    if (child < 0) {
        lull_fail(&log->failure, LULL_SYSTEM, "cannot start a process: %s", strerror(errno));
        die(&log->failure);
    }
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* Shrinking crashes many times over, and a core would be a heap's whole reservation. */
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        crash_watch(&log->crash);
        round_play(plan, log);
    }
    close(ends[1]);
    bool ended = await_end(child, ends[0], log);
    close(ends[0]);
    if (!ended) kill(child, SIGKILL);
    waitpid(child, &status, 0);

    if (log->failed) return FAILED;
    if (log->passed && !status) return PASSED;
    if (!ended)
        lull_fail(&log->failure, LULL_CORRUPT, "hang: no thread got anywhere for %d seconds",
                  TICK_MS * SILENT_TICKS / 1000);
    else if (WIFSIGNALED(status))
        lull_fail(&log->failure, LULL_CORRUPT, "crash: %s", strsignal(WTERMSIG(status)));
    else
        lull_fail(&log->failure, LULL_CORRUPT, "crash: the process exited with status %d",
                  WEXITSTATUS(status));
    return ended ? FAILED : HUNG;
}
