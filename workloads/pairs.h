/* Complete binary trees, which are all of `trees` and the payload of `splay`. */
#ifndef LULL_WORKLOADS_PAIRS_H
#define LULL_WORKLOADS_PAIRS_H

#include "common.h"

typedef struct pair {
    lull_header header;
    lull_slot left, right;
} pair;

LULL_INLINE const lull_type *define_pair(lull_instance *run) {
    return DEFINE(run, pair, offsetof(pair, left), offsetof(pair, right));
}

/* Children first, as a functional program would. */
pair *build_tree(lull_instance *run, const lull_type *type, uint64_t depth);

/* Not a safepoint. */
uint64_t count_pairs(lull_mutator *m, pair *tree);

#endif
