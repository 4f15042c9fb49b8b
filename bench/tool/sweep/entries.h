/* The workloads and the collectors of a sweep, each with the section that gives it options. */
#ifndef LULL_SWEEP_ENTRIES_H
#define LULL_SWEEP_ENTRIES_H

#include "request.h"

typedef struct entry {
    const char *name;       /* For `lull run`: a module or a program goes by its absolute path. */
    const char *label;      /* For records. */
    const char *arguments;  /* Of a user's program, quoted for a shell; otherwise NULL. */
    const section *section; /* Or NULL. */
} entry;

/* Arrays of entry, which has a name once for each section that heads it. They die on bad usage. */
GArray *workload_entries(const request *given, bool split);
GArray *collector_entries(const request *given, bool split);

const lull_workload *workload_named(const char *text);

/* A plug-in for another object model does not load here, though a program may take it. */
bool is_foreign(const char *collector);

#endif
