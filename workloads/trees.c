/* One long-lived binary tree, and temporary ones of every even depth. */
#include "pairs.h"

/* A tree this deep is counted in a few microseconds, and needs no poll. */
enum { SHALLOW = 8 };

typedef struct trees {
    lull_instance run;
    const lull_type *pair_type;
    lull_root *kept;
} trees;

static uint64_t count_and_poll(lull_instance *run, pair *tree, uint64_t depth) {
    if (depth <= SHALLOW) return count_pairs(run->m, tree);
    lull_root *right = hold(run, lull_load(run->m, &tree->right));
    uint64_t left = count_and_poll(run, lull_load(run->m, &tree->left), depth - 1);
    lull_poll(run->m);
    return 1 + left + count_and_poll(run, let_go(run, right), depth - 1);
}

static void set_up(lull_instance *run) {
    trees *self = (trees *)run;
    self->pair_type = define_pair(run);
    self->kept = hold(run, build_tree(run, self->pair_type, run->size));
}

/* Trees two levels deeper come a quarter as often, so each depth allocates as much. */
static void step(lull_instance *run, uint64_t number) {
    uint64_t depth = 4 + (uint64_t)__builtin_ctzll(number + 1) / 2 * 2;
    if (depth > run->size) depth = run->size;
    fold(run, count_and_poll(run, build_tree(run, ((trees *)run)->pair_type, depth), depth));
}

static void finish(lull_instance *run) {
    fold(run, count_and_poll(run, lull_root_get(((trees *)run)->kept), run->size));
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return 2 * sizeof(pair) << (size + 1);
}

LULL_WORKLOAD(trees,
              .summary = "Builds and counts temporary trees beside one of depth SIZE: short lives",
              .min_size = 0, .max_size = 34, .default_size = 16, .default_warmup = 20000,
              .default_ops = 100000, .peak_live_bytes = peak_live_bytes,
              .instance_bytes = sizeof(trees), .set_up = set_up, .step = step, .finish = finish);
