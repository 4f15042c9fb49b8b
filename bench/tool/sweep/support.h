/* What the parts of a sweep share: failing, files, and JSON objects as ordered maps of text. */
#ifndef LULL_SWEEP_SUPPORT_H
#define LULL_SWEEP_SUPPORT_H

#include "tool/tool.h"
#include <glib.h>
#include <jansson.h>
#include <signal.h>

/* The setting that holds a JVM's flags, quoted as for a shell. */
#define JVM_FLAGS "jvm-flags"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Like die, for messages that have paths of any length in them. */
_Noreturn void quit(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Dies if the result of a system call is negative. */
int must_succeed(int result);

/* Blocks SIGCHLD, SIGINT and SIGTERM, which it puts in `signals`. */
void block_child_signals(sigset_t *signals, sigset_t *before);

/* Like fork. The child has the signal mask given, and does not outlive this process. */
pid_t fork_bound(const sigset_t *mask);

/* From the status that wait gives: 128 + N after signal N. */
int exit_status_of(int status);

/* NULL, or 0, if the object has no such member. */
const char *text_at(const json_t *object, const char *key);
uint64_t count_at(const json_t *object, const char *key);

/* Dies unless the text is UTF-8. */
void set_text(json_t *object, const char *key, const char *text);

/* The caller frees what these return. Equal objects have the same digest. */
char *digest_of_object(const json_t *object);
char *absolute_path(const char *path);

/* The words on one line, which a shell takes apart again. The caller frees it. */
char *quoted_for_shell(char **words);

/* These die on failure. A file is on the disk whole, or not at all. */
void make_folder(const char *path);
void write_text(const char *path, const char *text);
void write_json(const char *path, const json_t *object);

#endif
