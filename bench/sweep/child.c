#include "child.h"
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 2000, NS_PER_SECOND = 1000000000, BY_SIGNAL = 128 };

const char *const outcome_names[] = {"ok", "out-of-memory", "timeout", "crash", "corrupt", "error"};

static int must(int result) {
    if (result < 0) quit(EXIT_SYSTEM, "cannot make a run: %s", g_strerror(errno));
    return result;
}

static pid_t start(GStrv command, int out, int err, const sigset_t *mask) {
    malloc_trim(0); /* What this process holds at the fork counts towards the child's peak. */
    pid_t parent = getpid(), pid = must(fork());
    if (pid) return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (getppid() == parent && dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0)
        execv(command[0], command);
    perror(command[0]);
    _exit(EXIT_SYSTEM);
}

static bool has_ended(pid_t pid) {
    siginfo_t state = {0};
    must(waitid(P_PID, (id_t)pid, &state, WEXITED | WNOHANG | WNOWAIT));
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
    quit(BY_SIGNAL + signal, "interrupted; the run that was under way does not count");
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
    default: return self->exit_status > BY_SIGNAL ? OUTCOME_CRASH : OUTCOME_ERROR;
    }
}

child child_run(GStrv command, uint64_t limit_ns) {
    int out = must(memfd_create("stdout", MFD_CLOEXEC));
    int err = must(memfd_create("stderr", MFD_CLOEXEC));
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    signal(SIGCHLD, SIG_DFL); /* If it came to us ignored, there would be no status to wait for. */
    sigprocmask(SIG_BLOCK, &signals, &before);

    uint64_t began_ns = lull_now_ns();
    pid_t pid = start(command, out, err, &before);
    int cause = await(pid, &signals, began_ns + limit_ns), status = 0;
    if (cause != SIGCHLD) kill(pid, SIGKILL);
    struct rusage usage;
    must(wait4(pid, &status, 0, &usage));
    child self = {
        .exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : BY_SIGNAL + WTERMSIG(status),
        .elapsed_ns = lull_now_ns() - began_ns,
        .max_rss_bytes = (uint64_t)usage.ru_maxrss * 1024,
    };
    quit_if_interruption(cause);
    quit_if_interruption(self.exit_status - BY_SIGNAL);
    sigprocmask(SIG_SETMASK, &before, NULL);

    if (self.exit_status == 0) self.result = result_in(out);
    self.outcome = cause == SIGALRM && !self.result ? OUTCOME_TIMEOUT : outcome_of(&self);
    if (self.outcome == OUTCOME_CRASH) dprintf(err, "%s", strsignal(self.exit_status - BY_SIGNAL));
    self.message = tail_of(err);
    close(out);
    close(err);
    return self;
}

void child_clear(child *self) {
    json_decref(self->result);
    g_free(self->message);
}
