/* A program under way: its start, its output, signals and its end. */
#ifndef LULL_PROGRAM_PROCESS_H
#define LULL_PROGRAM_PROCESS_H

#include "tool/sweep/support.h"
#include <stdio.h>
#include <sys/types.h>

typedef struct process {
    pid_t pid;
    int signals, output;
    FILE *echo; /* Gets its output; or NULL. */
    void *digest;
    uint64_t output_bytes, last_read_ns, kill_at_ns;
    int pipe_bytes, rest_ms;

    int interruption; /* The signal that told the tool to stop, or 0. */
    uint64_t began_ns;

    /* These are known when it has ended. */
    uint64_t ended_ns, cpu_ns, max_rss_bytes, checksum;
    int exit_status, signal;
} process;

/* Dies if it cannot be started. It does not outlive the tool. */
process process_start(const char *path, GStrv words, GStrv environment, FILE *echo);

/* Waits for up to a tenth of a second. Returns false when it has ended. */
bool process_watch(process *self);

#endif
