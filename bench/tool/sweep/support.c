#include "support.h"
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void quit(int status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    fprintf(stderr, "lull: %s\n", g_strdup_vprintf(format, values));
    va_end(values);
    fflush(stdout);
    _Exit(status);
}

int must_succeed(int result) {
    if (result < 0) quit(EXIT_SYSTEM, "cannot make a run: %s", g_strerror(errno));
    return result;
}

void block_child_signals(sigset_t *signals, sigset_t *before) {
    sigemptyset(signals);
    sigaddset(signals, SIGCHLD);
    sigaddset(signals, SIGINT);
    sigaddset(signals, SIGTERM);
    signal(SIGCHLD, SIG_DFL); /* If it came to us ignored, there would be no status to wait for. */
    sigprocmask(SIG_BLOCK, signals, before);
}

/* The pages that the child has at its exec count towards its peak. After a real fork those are only
 * the ones that this process has written; after vfork or posix_spawn they would be all. */
pid_t fork_bound(const sigset_t *mask) {
    malloc_trim(0);
    pid_t parent = getpid(), pid = must_succeed(fork());
    if (pid) return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_SYSTEM);
    sigprocmask(SIG_SETMASK, mask, NULL);
    return 0;
}

int exit_status_of(int status) {
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_BY_SIGNAL + WTERMSIG(status);
}

const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

uint64_t count_at(const json_t *object, const char *key) {
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

void set_text(json_t *object, const char *key, const char *text) {
    if (json_object_set_new(object, key, json_string(text)))
        quit(EXIT_USAGE, "'%s=%s' is not UTF-8", key, text);
}

char *digest_of_object(const json_t *object) {
    g_autofree char *text = must_have(json_dumps(object, JSON_SORT_KEYS));
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return text_of("%.16s", digest);
}

char *absolute_path(const char *path) {
    char *absolute = realpath(path, NULL);
    if (!absolute) quit(EXIT_SYSTEM, "cannot find %s: %s", path, g_strerror(errno));
    return absolute;
}

char *quoted_for_shell(char **words) {
    GString *text = g_string_new(NULL);
    for (; *words; words++) {
        g_autofree char *quoted = g_shell_quote(*words);
        g_string_append_printf(text, "%s%s", quoted, words[1] ? " " : "");
    }
    return g_string_free(text, false);
}

void make_folder(const char *path) {
    if (g_mkdir_with_parents(path, 0777))
        quit(EXIT_SYSTEM, "cannot create the folder %s: %s", path, g_strerror(errno));
}

void write_text(const char *path, const char *text) {
    GError *error = NULL;
    if (!g_file_set_contents_full(path, text, -1,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  0666, &error))
        quit(EXIT_SYSTEM, "%s. Earlier results are safe, and the same command resumes",
             error->message);
}

void write_json(const char *path, const json_t *object) {
    /* Fifteen digits give back any shorter decimal as it was read. */
    g_autofree char *text = must_have(json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(15)));
    g_autofree char *line = text_of("%s\n", text);
    write_text(path, line);
}
