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

LULL_INLINE pair *join(lull_instance *run, const lull_type *type, lull_ref left, lull_ref right) {
    pair *parent = new_keeping(run, type, &left, &right);
    lull_init(run->m, parent, &parent->left, left);
    lull_init(run->m, parent, &parent->right, right);
    return parent;
}

/* Children first, as a functional program would. */
static inline pair *build_tree(lull_instance *run, const lull_type *type, uint64_t depth) {
    if (!depth) return new_object(run, type);
    lull_root *left = hold(run, build_tree(run, type, depth - 1));
    pair *right = build_tree(run, type, depth - 1);
    return join(run, type, let_go(run, left), right);
}

/* Not a safepoint. */
static inline uint64_t count_pairs(lull_mutator *m, pair *tree) {
    pair *left = lull_load(m, &tree->left);
    return left ? 1 + count_pairs(m, left) + count_pairs(m, lull_load(m, &tree->right)) : 1;
}

#endif
