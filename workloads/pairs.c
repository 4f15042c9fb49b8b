#include "pairs.h"

LULL_INLINE pair *subtree(lull_instance *run, const lull_type *type, uint64_t depth);

static pair *branch(lull_instance *run, const lull_type *type, uint64_t depth) {
    lull_mutator *m = run->m;
    lull_root *children = or_give_up(run, lull_frame_push(m, 2));
    lull_root_set(m, &children[0], subtree(run, type, depth - 1));
    lull_root_set(m, &children[1], subtree(run, type, depth - 1));
    pair *parent = new_object(run, type);
    lull_init(m, parent, &parent->left, lull_root_get(&children[0]));
    lull_init(m, parent, &parent->right, lull_root_get(&children[1]));
    lull_frame_pop(m, children);
    return parent;
}

LULL_INLINE pair *subtree(lull_instance *run, const lull_type *type, uint64_t depth) {
    return depth ? branch(run, type, depth) : new_object(run, type);
}

pair *build_tree(lull_instance *run, const lull_type *type, uint64_t depth) {
    return subtree(run, type, depth);
}

uint64_t count_pairs(lull_mutator *m, pair *tree) {
    pair *left = lull_load(m, &tree->left);
    return left ? 1 + count_pairs(m, left) + count_pairs(m, lull_load(m, &tree->right)) : 1;
}
