/* The page draws single pauses, and cannot hold all of a large sweep's. Its level of detail says
 * about how many of each list it keeps. What one level keeps, each higher level keeps too. */
#ifndef LULL_REPORT_DETAIL_H
#define LULL_REPORT_DETAIL_H

#include "tool/tool.h"
#include <jansson.h>
#include <math.h>

enum { LEAST_DETAIL = 5, FULL_DETAIL = 500 };

/* A fraction for each index, such that those below any bound are evenly spread. */
static inline double spread_of(double index) {
    double turns = index * 0.6180339887498949;
    return turns - floor(turns);
}

static inline json_t *row_of_integers(const int64_t *values, size_t count) {
    json_t *row = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(row, json_integer(values[i]));
    return row;
}

#define ROW_OF(...)                                                                                \
    row_of_integers((int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

#endif
