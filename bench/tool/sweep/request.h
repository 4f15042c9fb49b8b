/* What was typed, or read from a sweep file. Which options exist depends on the modules in the
 * lists, so names and values are only collected here; grid.c judges them. */
#ifndef LULL_SWEEP_REQUEST_H
#define LULL_SWEEP_REQUEST_H

#include "support.h"
#include "tool/arguments/policies.h"
#include <argp.h>

/* A command's own options. Any other is taken for one of `lull run`. */
typedef struct syntax {
    const char *command, *operand, *doc;
    const struct argp_option *texts;
    const lull_option *numbers;
} syntax;

/* The lines of a sweep file under one heading. */
typedef struct section {
    char *heading; /* Without its brackets. */
    GStrv program; /* The words after "--", if the heading starts so; or NULL. */
    json_t *lists;
    json_t *known; /* As keys: the options that its runs have, once the grid is made. */
} section;

typedef struct request {
    const syntax *syntax;
    const char *operand;
    json_t *own, *lists; /* From a name to its last mention, which is "" if that was bare. */
    char **program;      /* The words after "--", or NULL. */
    json_t *typed;       /* Those of `own` and `lists` that are from the command line. */
    GPtrArray *sections; /* NULL without a file. */
} request;

/* These die on bad usage. The first exits after --help. */
request request_from_arguments(int argc, char **argv, const syntax *rules);

/* What was typed overrides the file. */
void request_add_file(request *self, const char *path);

/* One option of a sweep file, or a JVM's flags. It adds to the lists that there are. */
void request_add_line(request *self, const char *line);

/* Stores each of the syntax's numbers at its offset in `settings`. */
void request_read_numbers(const request *self, void *settings);

/* Offers the names of the command's own options. */
void request_suggest(const request *self, lull_suggestion *suggestion);

/* Dies if one of the policy's options has the name of one of the command's own. */
void request_refuse_names(const request *self, const lull_policy *policy);

void request_clear(request *self);

#endif
