#include "disturbance.h"
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of the CPUs' time. Each total is rounded to a tick, so two of those are allowed as well. */
#define TOLERATED_SHARE 0.05

/* The columns of a CPU's line in /proc/stat. Those after them are counted twice. */
enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, IRQ, SOFT_IRQ, STEAL, COLUMNS };

static cpu_set_t usable;
static atomic_uint resumptions;

void count_resumption(void) { resumptions++; }

static void on_continuing(int signal) {
    (void)signal;
    count_resumption();
}

void disturbance_watch(void) {
    sched_getaffinity(0, sizeof usable, &usable);
    sigaction(SIGCONT, &(struct sigaction){.sa_handler = on_continuing, .sa_flags = SA_RESTART},
              NULL);
}

unsigned times_resumed(void) { return resumptions; }

static double tick_s(void) { return 1 / (double)sysconf(_SC_CLK_TCK); }

static void add_line(cpu_totals *totals, char *line) {
    char *rest = line + strlen("cpu");
    if (*rest == ' ' || !CPU_ISSET(strtoul(rest, &rest, 10), &usable)) return;
    totals->cpus++;
    for (int column = USER; column < COLUMNS; column++) {
        double seconds = strtod(rest, &rest) * tick_s();
        totals->all_s += seconds;
        if (column == IDLE || column == IO_WAIT) totals->idle_s += seconds;
        if (column == STEAL) totals->stolen_s += seconds;
    }
}

cpu_totals cpu_totals_read(void) {
    cpu_totals totals = {.resumptions = resumptions};
    FILE *file = fopen("/proc/stat", "re");
    if (!file) return totals;
    for (char line[512]; fgets(line, sizeof line, file) && strncmp(line, "cpu", 3) == 0;)
        add_line(&totals, line);
    fclose(file);
    return totals;
}

/* Busy time is only sampled at ticks, whereas idle time is measured. */
disturbance disturbance_between(cpu_totals from, cpu_totals to, double wall_s, double own_cpu_s) {
    bool was_suspended = to.resumptions != from.resumptions;
    if (to.all_s <= from.all_s) return (disturbance){NAN, NAN, was_suspended, was_suspended};
    double stolen = to.stolen_s - from.stolen_s,
           busy = to.cpus * wall_s - (to.idle_s - from.idle_s);
    double others = fmax(busy - stolen - own_cpu_s, 0);
    double tolerated = to.cpus * (TOLERATED_SHARE * wall_s + 2 * tick_s());
    return (disturbance){others, stolen, was_suspended,
                         was_suspended || others + stolen > tolerated};
}
