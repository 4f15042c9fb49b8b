/* The runs of a configuration that the page can show one at a time. */
#ifndef LULL_REPORT_SHELF_H
#define LULL_REPORT_SHELF_H

#include "history.h"

typedef struct history_shelf {
    history *runs;
    size_t count;
} history_shelf;

/* Keeps every run, unless the report covers a great many files. Then it keeps the first that has a
 * map of the heap, and the one with the longest pause. */
void history_shelf_add(history_shelf *self, const record *run, size_t files);
void history_shelf_free(history_shelf *self);

#endif
