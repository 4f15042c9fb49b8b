/* A command line, and its --help, from the tables of options. */
#ifndef LULL_TOOL_ARGUMENTS_H
#define LULL_TOOL_ARGUMENTS_H

#include "policies.h"

#define DEFAULT_COLLECTOR "g1"

typedef struct path_option {
    const char *name, *help;
    const char *placeholder; /* NULL for a file. */
} path_option;

typedef struct command_line {
    const char *command, *operand;
    const char *if_missing; /* What to say without the operand. */
    const char *doc;
    const lull_option *options, *heap_options;
    bool operand_is_collector; /* Otherwise it is a workload, and there is --collector. */
    const path_option *paths;  /* Or NULL. It ends with a zeroed one. */
} command_line;

typedef struct setting {
    const char *name;
    const char *text;                /* NULL for a bare flag. */
    const lull_collector *collector; /* One that has this option; NULL if it is no collector's. */
    const lull_workload *workload;   /* Likewise. */
    const char *hotspot_flag;        /* As typed, if it was one. */
} setting;

typedef struct arguments {
    const char *operand, *collector_text;
    const lull_collector *collector;
    const lull_option *heap_options;
    policy_modules policies;

    setting *settings; /* As typed, ending with a zeroed one. The caller frees it. */
} arguments;

/* Each of these dies on bad usage. The first exits after --help. */
arguments arguments_parse(int argc, char **argv, const command_line *line);

/* A built-in one or a plug-in. */
const lull_collector *collector_or_die(const char *text);

/* The option's default, or its last mention. */
uint64_t arguments_value(const arguments *given, const lull_option *option);

/* The last valid mention, under any name; LULL_AUTO if there is none, or `option` is NULL. */
uint64_t arguments_peek(const arguments *given, const lull_option *option);

/* The last mention of a path_option, or NULL. */
const char *arguments_path(const arguments *given, const char *name);

/* " --name=value" for each option of the heap, the collector or a policy that was mentioned, and
 * then HotSpot's flags. lull_heap_create takes that form too. The caller frees it. */
char *arguments_heap_options(const arguments *given);

/* "SIZE", "TIME", ... */
const char *option_placeholder(const lull_option *option);

#endif
