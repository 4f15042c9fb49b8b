/* A sweep under way, and the steps that it takes. */
#ifndef LULL_SWEEP_SWEEP_H
#define LULL_SWEEP_SWEEP_H

#include "child.h"
#include "point.h"
#include "work.h"

#define RECORD_TYPE "lull-run"
enum { RECORD_FORMAT = 1 };

typedef struct sweep {
    uint64_t repeat, only_repeat, order_seed, time_limit_ns, print_commands, dry_run;
    GPtrArray *points;
    char *folder; /* Absolute. */
    int lock;
    json_t *points_index; /* From the digest of a point's settings to its config and build. */
    json_t *censuses;     /* From a digest of the work to what was measured. */
    json_t *outcomes;     /* From an outcome's name to how many records have it. */
    ballots *checksums;
    unsigned made, refused; /* Runs that were recorded, and that the machine would not make. */
} sweep;

typedef struct run {
    point *point;
    uint64_t repeat;
} run;

/* folder.c */

/* Keeps every other sweep out, and dies unless all results in the folder belong to this one. */
void folder_take(sweep *self, const char *path);

/* For the one run of a printed command: keeps out only whole sweeps and that same run, and dies
 * unless the folder's sweep has the point. */
void folder_join(sweep *self, const char *path);

void folder_save_index(const sweep *self);
void folder_unlock(const sweep *self);

/* census.c */

/* The size that the point's heap is a multiple of, or 0 if that has not been measured. */
uint64_t census_recall(const sweep *self, const point *each);
void census_keep(sweep *self, const point *each, uint64_t bytes);

/* Gives each point whose heap is a multiple its size, measuring what the folder does not know. */
void census_size_heaps(sweep *self);

/* record.c */

/* The caller frees it. */
char *record_path(const sweep *self, run each);

/* Makes the run, records it unless the machine refused it or a program found it a misfit, and ends
 * the line on stderr with how it went. */
void record_run(sweep *self, run each);

void count_outcome(sweep *self, const char *name);

/* commands.c: `runs` is an array of run. */

void print_commands(const sweep *self, const GArray *runs);
void submit_to_slurm(const sweep *self, const GArray *runs, const char *sbatch_options);

#endif
