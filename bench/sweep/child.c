#include "child.h"
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 2000, NS_PER_SECOND = 1000000000 };

const char *const outcome_names[] = {"ok", "out-of-memory", "timeout", "crash", "corrupt", "error"};

/* A program gets no input, so that each run has the same; and a process group, so that a time-out
 * also ends what it has started. */
static bool isolate(void) {
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return setpgid(0, 0) == 0 && dup2(nothing, STDIN_FILENO) >= 0;
}

static pid_t start(GStrv command, bool of_program, int out, int err, const sigset_t *mask) {
    pid_t pid = fork_bound(mask);
    if (pid) return pid;
    if ((!of_program || isolate()) && dup2(out, STDOUT_FILENO) >= 0 &&
        dup2(err, STDERR_FILENO) >= 0)
        execv(command[0], command);
    perror(command[0]);
    _exit(EXIT_SYSTEM);
}

static bool has_ended(pid_t pid) {
    siginfo_t state = {0};
    must_succeed(waitid(P_PID, (id_t)pid, &state, WEXITED | WNOHANG | WNOWAIT));
    return state.si_pid;
}

/* SIGCHLD when the child has ended, SIGALRM at the deadline, or the signal that interrupted. */
static int await(pid_t pid, const sigset_t *signals, uint64_t deadline_ns) {
    while (!has_ended(pid)) {
        uint64_t now = lull_now_ns();
        if (now >= deadline_ns) return SIGALRM;
        struct timespec left = {(time_t)((deadline_ns - now) / NS_PER_SECOND),
                                (long)((deadline_ns - now) % NS_PER_SECOND)};
        int signal = sigtimedwait(signals, NULL, &left);
        if (signal > 0 && signal != SIGCHLD) return signal;
    }
    return SIGCHLD;
}

static void quit_if_interruption(int signal) {
    if (signal != SIGINT && signal != SIGTERM && signal != SIGHUP) return;
    fputc('\n', stderr);
    quit(EXIT_BY_SIGNAL + signal, "interrupted; the run that was under way does not count");
}

static char *tail_of(int file) {
    char tail[MESSAGE_BYTES];
    off_t size = lseek(file, 0, SEEK_END);
    ssize_t length = pread(file, tail, sizeof tail, MAX(size - MESSAGE_BYTES, 0));
    return g_strstrip(g_utf8_make_valid(tail, MAX(length, 0)));
}

static json_t *result_in(int file) {
    g_autoptr(GMappedFile) mapped = must_have(g_mapped_file_new_from_fd(file, false, NULL));
    const char *text = g_mapped_file_get_contents(mapped);
    if (!text) return NULL;
    /* The object is the last line: a module may have printed something of its own before it. */
    size_t length = g_mapped_file_get_length(mapped);
    const char *newline = memrchr(text, '\n', length - 1);
    const char *line = newline ? newline + 1 : text;
    return json_loadb(line, length - (size_t)(line - text), 0, NULL);
}

static outcome outcome_of(const child *self) {
    switch (self->exit_status) {
    case 0: return self->result ? OUTCOME_OK : OUTCOME_ERROR;
    case EXIT_OUT_OF_MEMORY: return OUTCOME_OUT_OF_MEMORY;
    case EXIT_CORRUPT: return OUTCOME_CORRUPT;
    default: return self->exit_status > EXIT_BY_SIGNAL ? OUTCOME_CRASH : OUTCOME_ERROR;
    }
}

child child_run(GStrv command, bool of_program, uint64_t limit_ns) {
    int out = must_succeed(memfd_create("stdout", MFD_CLOEXEC));
    int err = must_succeed(memfd_create("stderr", MFD_CLOEXEC));
    sigset_t signals, before;
    block_child_signals(&signals, &before);

    uint64_t began_ns = lull_now_ns();
    pid_t pid = start(command, of_program, out, err, &before);
    int cause = await(pid, &signals, began_ns + limit_ns), status = 0;
    if (cause != SIGCHLD) kill(pid, SIGKILL);
    if (of_program) kill(-pid, SIGKILL);
    struct rusage usage;
    must_succeed(wait4(pid, &status, 0, &usage));
    child self = {
        .exit_status = exit_status_of(status),
        .elapsed_ns = lull_now_ns() - began_ns,
        .max_rss_bytes = (uint64_t)usage.ru_maxrss * 1024,
    };
    quit_if_interruption(cause);
    quit_if_interruption(self.exit_status - EXIT_BY_SIGNAL);
    sigprocmask(SIG_SETMASK, &before, NULL);

    if (self.exit_status == 0) self.result = result_in(out);
    const json_t *program = json_object_get(self.result, "program");
    if (program && of_program) self.max_rss_bytes = count_at(program, "max_rss_bytes");
    self.outcome = cause == SIGALRM && !self.result ? OUTCOME_TIMEOUT : outcome_of(&self);
    if (self.outcome == OUTCOME_CRASH && !of_program)
        dprintf(err, "%s", strsignal(self.exit_status - EXIT_BY_SIGNAL));
    self.message = tail_of(err);
    close(out);
    close(err);
    return self;
}

void child_clear(child *self) {
    json_decref(self->result);
    g_free(self->message);
}
