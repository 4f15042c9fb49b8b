/* One combination of a workload, a collector and options. A sweep's runs are repeats of points. */
#ifndef LULL_SWEEP_POINT_H
#define LULL_SWEEP_POINT_H

#include "multiple.h"
#include "tool/arguments/policies.h"

typedef struct point {
    /* Each of these maps "workload", "collector" and the names of options to text. */
    json_t *config;        /* For people and records: modules go by their names. */
    json_t *settings;      /* For commands: modules and files go by their absolute paths. */
    json_t *live_settings; /* Those of `settings` on which the live data depends. */

    heap_multiple multiple;
    uint64_t basis_bytes; /* Known after the census, and only with a multiple. */

    uint64_t heap_bytes; /* These three are known after point_try; of a program, as far as given. */
    json_t *options;     /* All that are in force. */
    bool simulated;

    const char *misfit; /* Why the combination makes no sense, as an interned string; or NULL. */
} point;

point *point_new(void);
point *point_copy(const point *self);
void point_free(void *self);

/* "cache g1 heap=2x". The caller frees it. */
char *describe(const json_t *config);

/* Whether the workload is a user's program, or a member of the suite. The settings of the first
 * have its "arguments", quoted as for a shell. */
bool is_of_program(const json_t *settings);

/* Adds "--name=value" for each setting but the workload; or, for a user's program, those and then
 * "--" and its words. */
void add_settings(GStrvBuilder *words, const json_t *settings);

/* `lull run --json` with the settings, and with `heap_bytes` for their heap unless that is 0. */
GStrv run_command(const json_t *settings, uint64_t heap_bytes);

/* The module that the point has as its policy of this kind, or NULL. */
const lull_policy *point_policy(const point *self, lull_policy_kind kind);

/* What the multiple comes to, or 0. */
uint64_t point_scaled_heap(const point *self);

/* If `lull run` would refuse the point, this sets `misfit`, or dies of a bad value. A multiple that
 * has no census yet is checked only as far as it can be without the heap's size. */
void point_try(point *self);

#endif
