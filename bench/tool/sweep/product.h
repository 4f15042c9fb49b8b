/* Every combination of some lists, for one workload under one collector. */
#ifndef LULL_SWEEP_PRODUCT_H
#define LULL_SWEEP_PRODUCT_H

#include "point.h"
#include "request.h"

typedef struct product {
    const request *given;
    bool split;

    /* These last for a whole sweep. */
    json_t *labels;      /* From an option's name to the labels of its values. */
    json_t *withheld;    /* As keys: the options that stock does not get. */
    json_t *of_policies; /* Likewise, those that choose a policy or belong to a listed one. */

    json_t *lists; /* This pair's. Of two spellings of a name, the first counts. */
    json_t *known; /* Gets, as keys, the options that the pair has. */
} product;

/* Only the options that the pair has multiply it, so another collector's make no duplicates. It
 * takes the pair over. */
GPtrArray *points_of_pair(const product *self, point *pair);

void refuse_too_many(size_t count);

#endif
