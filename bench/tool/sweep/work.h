/* Which runs do the same work, and so must end in the same checksum. */
#ifndef LULL_SWEEP_WORK_H
#define LULL_SWEEP_WORK_H

#include "support.h"

/* Whether the option changes what is asked of the collector, rather than how it is done. Between
 * two modules it cannot be told, and counts as work: then unlike runs are never compared.
 * `policy_options` is the record's, which those of 0.2.0 and before lack. */
bool changes_work(const json_t *config, const json_t *policy_options, const char *name);

/* The checksums of completed runs, from a digest of their work to {checksum: [a run's name]}. */
typedef json_t ballots;

void ballots_add(ballots *self, const json_t *record, const char *name);

#define WRONG_CHECKSUM "wrong-checksum"
#define SUSPECT_CHECKSUM "suspect-checksum"

/* From the name of each run that disagrees with most others, or that has no majority to go by, to
 * {outcome, message}. */
json_t *ballots_dissenters(const ballots *self);

/* Names each of those on standard error. */
void dissenters_print(const json_t *dissenters);

#endif
