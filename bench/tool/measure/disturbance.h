/* What the rest of the machine did to a run. */
#ifndef LULL_TOOL_DISTURBANCE_H
#define LULL_TOOL_DISTURBANCE_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* The kernel's totals for the CPUs that this process may use. */
typedef struct cpu_totals {
    unsigned cpus;
    double idle_s, stolen_s, all_s;
    unsigned resumptions; /* Of this process or its child, after a stop. */
} cpu_totals;

/* Before any thread is bound, and before the first totals are read. */
void disturbance_watch(void);

/* Of the code that comes with a SIGCHLD. */
static inline bool is_suspension(int code) { return code == CLD_STOPPED || code == CLD_CONTINUED; }

/* For a child's; those of this process count by themselves. */
void count_resumption(void);
unsigned times_resumed(void);
cpu_totals cpu_totals_read(void);

/* The times are NaN if the kernel does not tell. */
typedef struct disturbance {
    double others_cpu_s, stolen_s;
    bool was_suspended, is_serious;
} disturbance;

disturbance disturbance_between(cpu_totals from, cpu_totals to, double wall_s, double own_cpu_s);

#endif
