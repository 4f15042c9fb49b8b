#include "process.h"
#include "tool/measure/disturbance.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* Each wake-up can displace the program for a moment, so they are rare. */
enum { TICK_MS = 100, LONGEST_REST_MS = 10, PIPE_BYTES = 1 << 20, CHUNK_BYTES = 1 << 16 };

/* After a signal, how long the program gets to end by itself. */
#define GRACE_NS UINT64_C(2000000000)

static _Noreturn void become(const char *path, GStrv words, GStrv environment, int output,
                             int failures) {
    if (dup2(output, STDOUT_FILENO) >= 0) execve(path, words, environment);
    int cause = errno;
    _exit(write(failures, &cause, sizeof cause) < 0 ? EXIT_SYSTEM : EXIT_USAGE);
}

process process_start(const char *path, GStrv words, GStrv environment, FILE *echo) {
    sigset_t signals, before;
    block_child_signals(&signals, &before);
    int output[2], failures[2], cause = 0;
    must_succeed(pipe2(output, O_CLOEXEC));
    must_succeed(pipe2(failures, O_CLOEXEC));
    fcntl(output[0], F_SETPIPE_SZ, PIPE_BYTES); /* A smaller one works too. */
    process self = {.signals = must_succeed(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)),
                    .output = output[0],
                    .echo = echo,
                    .pipe_bytes = must_succeed(fcntl(output[0], F_GETPIPE_SZ)),
                    .began_ns = lull_now_ns()};
    self.pid = fork_bound(&before);
    if (!self.pid) become(path, words, environment, output[1], failures[1]);
    close(output[1]);
    close(failures[1]);
    if (read(failures[0], &cause, sizeof cause) > 0)
        quit(EXIT_USAGE, "cannot run '%s': %s", path, g_strerror(cause));
    close(failures[0]);
    XXH3_state_t *digest = must_allocate(sizeof *digest);
    XXH3_64bits_reset(digest);
    self.digest = digest;
    return self;
}

/* Takes only what is there now, since something that the program started may go on writing. */
static int take_output(process *self) {
    int waiting = 0;
    if (self->output >= 0) must_succeed(ioctl(self->output, FIONREAD, &waiting));
    for (size_t left = (size_t)waiting, count; left; left -= count) {
        char chunk[CHUNK_BYTES];
        count = (size_t)must_succeed((int)read(self->output, chunk, MIN(left, sizeof chunk)));
        XXH3_64bits_update(self->digest, chunk, count);
        if (self->echo) fwrite(chunk, 1, count, self->echo);
    }
    if (self->echo) fflush(self->echo);
    self->output_bytes += (uint64_t)waiting;
    return waiting;
}

/* Rests until the pipe should be a quarter full, rather than wake for every line. */
static void follow_output(process *self) {
    uint64_t bytes = (uint64_t)take_output(self), now = lull_now_ns();
    uint64_t ms = (now - self->last_read_ns) * (uint64_t)self->pipe_bytes / 4000000 / MAX(bytes, 1);
    self->rest_ms = (int)MIN(ms, LONGEST_REST_MS);
    self->last_read_ns = now;
    if (bytes) return;
    close(self->output);
    self->output = -1;
}

static void take_signals(process *self) {
    for (struct signalfd_siginfo info; read(self->signals, &info, sizeof info) > 0;) {
        if (info.ssi_signo == SIGCHLD && is_suspension(info.ssi_code)) count_resumption();
        if (info.ssi_signo == SIGCHLD || self->interruption) continue;
        self->interruption = (int)info.ssi_signo;
        self->kill_at_ns = lull_now_ns() + GRACE_NS;
        /* A terminal has sent it to the program too. */
        if (info.ssi_code != SI_KERNEL) kill(self->pid, self->interruption);
    }
    if (self->interruption && lull_now_ns() > self->kill_at_ns) kill(self->pid, SIGKILL);
}

static uint64_t ns_of(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static void finish(process *self, int status, const struct rusage *usage) {
    self->ended_ns = lull_now_ns();
    self->cpu_ns = ns_of(usage->ru_utime) + ns_of(usage->ru_stime);
    self->max_rss_bytes = (uint64_t)usage->ru_maxrss * 1024;
    self->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    self->exit_status = exit_status_of(status);
    take_output(self);
    uint8_t last_byte = (uint8_t)self->exit_status;
    XXH3_64bits_update(self->digest, &last_byte, 1);
    self->checksum = XXH3_64bits_digest(self->digest);
    free(self->digest);
    if (self->output >= 0) close(self->output);
    close(self->signals);
}

bool process_watch(process *self) {
    struct pollfd sources[] = {{self->signals, POLLIN}, {self->output, POLLIN}};
    if (self->rest_ms) poll(sources, 1, self->rest_ms);
    self->rest_ms = 0;
    poll(sources, 2, TICK_MS);
    take_signals(self);
    int status = 0;
    struct rusage usage;
    if (must_succeed(wait4(self->pid, &status, WNOHANG, &usage))) {
        finish(self, status, &usage);
        return false;
    }
    if (sources[1].revents) follow_output(self);
    return true;
}
