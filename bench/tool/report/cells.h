/* A map of the heap, with a letter for each cell, as it changes from pause to pause. Changes are
 * cell numbers, each with its new letter; without a number, the next cell is meant. */
#ifndef LULL_REPORT_CELLS_H
#define LULL_REPORT_CELLS_H

#include "record.h"

typedef struct cell_map {
    size_t count;
    char now[MAX_CELLS], told[MAX_CELLS];
} cell_map;

/* With every cell free. */
void cell_map_start(cell_map *self, size_t count);
void cell_map_apply(cell_map *self, const char *changes);

/* The changes since the last call, which take at most a letter for each cell. Free them. */
char *cell_map_take_changes(cell_map *self);

#endif
