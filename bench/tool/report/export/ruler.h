/* An axis: its range, its ticks, and where on the page a value lies. */
#ifndef LULL_REPORT_RULER_H
#define LULL_REPORT_RULER_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_TICKS = 12 };

typedef struct ruler {
    bool is_logarithmic;
    double least, most;
    double from, to; /* Where those lie. */
    size_t tick_count;
    struct tick {
        double value;
        char name[24];
    } ticks[MOST_TICKS];
} ruler;

/* Widened to round numbers. */
ruler ruler_over(double least, double most, bool is_logarithmic);

/* With a tick at each of a few values, which are in order. False if their names would collide. */
bool ruler_at(ruler *self, const double *values, size_t count, bool is_logarithmic);

/* A value beyond the range lies at its end. */
double place_on(const ruler *self, double value);

#endif
