/* A report: runs gathered into groups of repeats, and the groups set against one another. */
#ifndef LULL_REPORT_REPORT_H
#define LULL_REPORT_REPORT_H

#include "counters.h"
#include "figures.h"
#include "nodes.h"
#include "pauses.h"
#include "sample.h"
#include "shelf.h"
#include <stdio.h>

enum { CLOCKS = 2 }; /* WALL and CPU */

/* The runs of one configuration, by one build on one machine. */
typedef struct group {
    json_t *config;
    json_t *modules;        /* the digests of its plug-ins, or NULL */
    json_t *policy_options; /* as keys, the options of its policy modules; or NULL */
    size_t setup;           /* indexes the report's */
    json_int_t heap_bytes, target_ns;
    size_t runs, failed;
    json_t *failures; /* outcome: {count, message} */
    double events_dropped;
    size_t saturated, disturbed; /* Of the completed runs. */
    char *barrier_shape;         /* NULL if the results have none. */
    bool simulated, open_loop, has_pause_cpu;
    sample figures[FIGURES];
    pause_pool pauses, stalls;
    node_table nodes;
    counter_table counters;
    history_shelf histories;

    /* Set by report_name_groups and report_arrange. */
    char *experiment;      /* the workload, with the options that change its work */
    char *series;          /* the collector, with its tuning but for the heap size */
    char *label;           /* the experiment, with only what tells it from others of its workload */
    char *contender;       /* the series, without options that each experiment fixes for itself */
    json_t *distinction;   /* the options in the label */
    json_t *work, *tuning; /* the options in the names of the experiment and of the series */
    char *marks;           /* what follows those in the series: its setup and modules */
    const char *heap;
    const struct group *baseline; /* NULL if there is nothing to compare it with */
    estimate overhead[CLOCKS];    /* its lower bound, in percent */
} group;

typedef struct report {
    bool pool_hosts;
    const char *baseline; /* the contender that --baseline names, or NULL */
    group **groups;
    size_t group_count, files, runs;
    json_t *setups;               /* [{version, build, machine}] */
    json_t *ballots, *dissenters; /* See sweep/work.h. */
    json_t *skipped;              /* [{file, reason}] */
    json_t *group_keys;           /* a group's key: {index, runs: {a run's key: true}} */
} report;

/* Reads every *.json in the folders; a run whose checksum dissents counts as failed. Dies at a
 * folder that it cannot read, or a newer format. */
void report_load(report *self, char **folders, size_t count);

/* False, and no change, if the very same run was added before. */
bool report_add(report *self, const record *run, const double figures[FIGURES]);

void report_name_groups(report *self);

/* Those names as they would be without an option. The caller frees them. */
char *experiment_without(const group *self, const char *option);
char *label_without(const group *self, const char *option);
char *series_without(const group *self, const char *option);

/* Finds the contender that is so named, or else the only one with those words in its name. Dies
 * if there is none. */
void report_choose_baseline(report *self, const char *name);

/* Stock takes no heap size, and so stands beside the groups of any. */
bool is_of_stock(const group *self);
bool is_at_heap(const group *self, const char *heap);

/* Sorts the named groups, and finds their baselines and overheads. */
void report_arrange(report *self);
void report_free(report *self);

/* Where the groups of the experiment that starts at `first` end. */
size_t experiment_end(const report *self, size_t first);

estimate estimate_of(const group *self, size_t figure);

/* "1.00 [0.90, 1.11]", with the ends rounded outwards, so that an interval never looks narrower
 * than it is. The caller frees it. */
char *text_of_estimate(estimate figure, const char *if_unknown);

typedef struct comparison {
    estimate percent;    /* of the baseline's mean */
    const char *verdict; /* NULL if either side lacks the figure */
} comparison;

/* Whether it has a baseline, and no run of either failed: survivors are a biased sample. */
bool is_comparable(const group *self);

/* What the interval of a ratio says. */
const char *verdict_on(estimate ratio);
comparison compare_samples(const sample *own, const sample *base);
comparison compare_with_baseline(const group *self, size_t figure);

void print_overview(const report *self, FILE *out);
void print_table(const report *self, FILE *out);
void print_csv(const report *self, FILE *out);
void print_page(const report *self, FILE *out);

#endif
