/* The figures for each node, over the repeats of a run. */
#ifndef LULL_REPORT_NODES_H
#define LULL_REPORT_NODES_H

#include "record.h"
#include "sample.h"
#include <stdio.h>

enum { NODE_METRICS = 9 };

typedef struct node_metric {
    const char *name, *title;
    bool is_size;
} node_metric;

extern const node_metric node_metrics[NODE_METRICS];

/* Zeroed is empty. */
typedef struct node_table {
    size_t count;
    struct node_row {
        json_int_t number;
        sample figures[NODE_METRICS];
    } * rows;
} node_table;

void node_table_add(node_table *self, const record *run);
void node_table_print(const node_table *self, FILE *out);

#endif
