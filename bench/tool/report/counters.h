/* Figures whose names are only known from the results: the counters of a collector and its
 * policies, and the machine's counters by phase. */
#ifndef LULL_REPORT_COUNTERS_H
#define LULL_REPORT_COUNTERS_H

#include "record.h"
#include "sample.h"
#include <glib.h>

typedef enum counter_source { OF_COLLECTOR, OF_MACHINE } counter_source;

typedef struct counter {
    counter_source source;
    const char *name, *phase; /* Interned. A total has no phase. */
    sample values;            /* NaN if a run did not count it. */
} counter;

/* Zeroed is empty. */
typedef struct counter_table {
    counter *rows;
    size_t count, runs;
} counter_table;

void counter_table_add(counter_table *self, const record *run);

/* The row for what `like` counts, or NULL. */
counter *counter_table_find(const counter_table *self, const counter *like);

#endif
