#include "child.h"
#include "tool/measure/disturbance.h"
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_TRIES = 10, MESSAGE_BYTES = 2000, NS_PER_SECOND = 1000000000 };

const char *const outcome_names[] = {"ok",      "out-of-memory", "timeout", "crash",
                                     "corrupt", "error",         "refused"};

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
        siginfo_t news = {0};
        int signal = sigtimedwait(signals, &news, &left);
        if (signal == SIGCHLD && is_suspension(news.si_code)) count_resumption();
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

/* A SIGKILL that is not for the time limit is the kernel's, when memory or a quota has run out. */
static bool was_refused(const child *self) {
    int signal = self->exit_status - EXIT_BY_SIGNAL;
    return signal == SIGXFSZ || signal == SIGXCPU || signal == SIGKILL ||
           (self->exit_status == EXIT_SYSTEM &&
            g_regex_match_simple("^lull: (cannot|the process has run out) ", self->message,
                                 G_REGEX_MULTILINE, 0));
}

static outcome outcome_of(const child *self) {
    if (was_refused(self)) return OUTCOME_REFUSED;
    switch (self->exit_status) {
    case 0: return self->result ? OUTCOME_OK : OUTCOME_ERROR;
    case EXIT_OUT_OF_MEMORY: return OUTCOME_OUT_OF_MEMORY;
    case EXIT_CORRUPT: return OUTCOME_CORRUPT;
    default: return self->exit_status > EXIT_BY_SIGNAL ? OUTCOME_CRASH : OUTCOME_ERROR;
    }
}

static child run_once(GStrv command, bool of_program, uint64_t limit_ns, bool *was_suspended) {
    int out = must_succeed(memfd_create("stdout", MFD_CLOEXEC));
    int err = must_succeed(memfd_create("stderr", MFD_CLOEXEC));
    sigset_t signals, before;
    block_child_signals(&signals, &before);

    unsigned resumptions = times_resumed();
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
    if (cause != SIGALRM && self.exit_status > EXIT_BY_SIGNAL && !of_program)
        dprintf(err, "%s", strsignal(self.exit_status - EXIT_BY_SIGNAL));
    self.message = tail_of(err);
    self.outcome = cause == SIGALRM && !self.result ? OUTCOME_TIMEOUT : outcome_of(&self);
    *was_suspended =
        times_resumed() != resumptions ||
        json_is_true(json_object_get(json_object_get(self.result, "machine_load"), "suspended"));
    close(out);
    close(err);
    return self;
}

child child_run(GStrv command, bool of_program, uint64_t limit_ns) {
    for (unsigned tries = 1;; tries++) {
        bool was_suspended = false;
        child ended = run_once(command, of_program, limit_ns, &was_suspended);
        if (was_suspended && tries == MOST_TRIES) ended.outcome = OUTCOME_REFUSED;
        if (!was_suspended || tries == MOST_TRIES) return ended;
        child_clear(&ended);
        fputs("suspended, so once more: ", stderr);
    }
}

void child_quit_search(const child *ended) {
    int status = ended->exit_status;
    quit(status > EXIT_SYSTEM && status <= EXIT_CORRUPT ? status : EXIT_SYSTEM,
         "the search cannot go on after this %s. %s",
         ended->outcome == OUTCOME_REFUSED ? "refusal" : outcome_names[ended->outcome],
         ended->message);
}

void child_clear(child *self) {
    json_decref(self->result);
    g_free(self->message);
}
