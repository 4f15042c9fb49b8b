/* Charts of a quantity against an option, of which the heap's size is one. */
#ifndef LULL_REPORT_AGAINST_H
#define LULL_REPORT_AGAINST_H

#include "gallery.h"

typedef struct quantity {
    const char *title, *unit, *method;
    estimate (*of)(const group *each, const struct quantity *self);
    size_t figure;
    const counter *counted;
    bool is_logarithmic;
} quantity;

/* The figure must be one of a metric. */
quantity quantity_of(size_t figure);

/* Lines if the option has several values that are all amounts, and otherwise bars. A group that
 * lacks the option is drawn level across them all. */
json_t *chart_against(gallery *self, subject about, const char *option, quantity what);

#endif
