/* The command line of `lull run`, and its --help, from the tables of options. */
#ifndef LULL_TOOL_ARGUMENTS_H
#define LULL_TOOL_ARGUMENTS_H

#include "tool.h"

typedef struct setting {
    const char *name;
    const char *text;                /* NULL for a bare flag. */
    const lull_collector *collector; /* One that has this option; NULL if it is no collector's. */
} setting;

typedef struct arguments {
    const char *workload, *collector;
    setting *settings; /* As typed, ending with a zeroed one. The caller frees it. */
} arguments;

/* Dies on an unknown option, and exits after --help. */
arguments arguments_parse(int argc, char **argv);

#endif
