/* What `lull run` was asked to do with a program. Only the program can tell which collectors and
 * options it takes, so those are passed on as they were typed. */
#ifndef LULL_PROGRAM_PLAN_H
#define LULL_PROGRAM_PLAN_H

#include "suite.h"
#include "tool/run/plan.h"
#include "tool/sweep/support.h"

typedef struct program_plan {
    run_plan run;                /* With no workload and no collector, but perhaps its text. */
    const suite_program *member; /* NULL for a user's program. */
    char *path;                  /* Of what is executed. */
    GStrv words;                 /* Its argv. */
    json_t *options;             /* The tool's own that are in force, as text. */
    const char *ocamlrunparam;   /* Or NULL. */
    uint64_t event_capacity;
    bool shows_output, digests_output;
} program_plan;

/* The options of every run of a program, other than the heap's and the collector's. */
extern const lull_option program_options[];

/* Whether the words of `lull run` name a program, and not a workload. */
bool names_a_program(int argc, char **argv);

/* Dies on bad usage. The plan points into `argv`. */
program_plan program_plan_from_arguments(int argc, char **argv);
void program_plan_clear(program_plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(program_plan, program_plan_clear)

/* The absolute path of a user's program, found as a shell would. Dies if there is none. */
char *find_program(const char *typed);

/* What is executed for a member of the suite, or else for a user's program, under the collector,
 * which may be NULL. Dies if there is no such file. */
char *executable_for(const suite_program *member, const char *typed, const char *collector);

/* Whether the word after "--name" is not its value, as far as the built-in tables tell. */
bool is_flag_of_run(const char *name);

#endif
