/* GCBench, by Ellis, Kovac and Boehm: beside a long-lived tree and an array of doubles, temporary
 * trees of each even depth are built from the top down, and then from the bottom up. A step is one
 * such tree. */
#include "common.h"

enum { LEAST_DEPTH = 4, STRETCH = 2, DOUBLES = 500000, LONGEST_GARBAGE_WORDS = 64 };

/* A tree this deep is counted in a few microseconds, and needs no poll. */
enum { SHALLOW = 8 };

typedef struct settings {
    uint64_t garbage;
} settings;

static const lull_option options[] = {
    {"garbage", LULL_OPTION_FLAG, offsetof(settings, garbage), "off", 0, 1,
     "Drop a blob before every second node, on average; one in 2^n of them has 2^n words"},
    {0},
};

typedef struct node {
    lull_header header;
    lull_slot left, right;
    int32_t i, j;
} node;

typedef struct gcbench {
    lull_instance run;
    const lull_type *node_type, *blob_type;
    lull_root *tree, *doubles;
    bool drops_garbage;
    uint64_t depth, built; /* So many trees of this depth, so far. */
} gcbench;

static uint64_t nodes_in(uint64_t depth) { return (UINT64_C(2) << depth) - 1; }

/* May be a safepoint, which `kept` survives. */
LULL_INLINE void drop_garbage(gcbench *self, lull_ref *kept) {
    if (!self->drops_garbage) return;
    uint64_t words = next_random(&self->run) | 2 * LONGEST_GARBAGE_WORDS;
    if ((words = (words & -words) / 2))
        new_array_keeping(&self->run, self->blob_type, words * sizeof words, kept);
}

LULL_INLINE node *new_node(gcbench *self, lull_ref *kept) {
    drop_garbage(self, kept);
    return new_keeping(&self->run, self->node_type, kept, NULL);
}

/* Gives the node at `held` two children, and them theirs. */
static void populate(gcbench *self, const lull_root *held, uint64_t depth) {
    lull_instance *run = &self->run;
    lull_ref none = NULL, left = new_node(self, &none), right = new_node(self, &left);
    node *parent = lull_root_get(held);
    lull_store(run->m, parent, &parent->left, left);
    lull_store(run->m, parent, &parent->right, right);
    if (depth == 1) return;
    lull_root *child = hold(run, left);
    populate(self, child, depth - 1);
    lull_root_set(run->m, child, lull_load(run->m, &((node *)lull_root_get(held))->right));
    populate(self, child, depth - 1);
    let_go(run, child);
}

static node *build_top_down(gcbench *self, uint64_t depth) {
    lull_ref none = NULL;
    lull_root *held = hold(&self->run, new_node(self, &none));
    populate(self, held, depth);
    return let_go(&self->run, held);
}

static node *build_bottom_up(gcbench *self, uint64_t depth) {
    lull_instance *run = &self->run;
    lull_ref right = NULL;
    if (!depth) return new_node(self, &right);
    lull_root *left = hold(run, build_bottom_up(self, depth - 1));
    right = build_bottom_up(self, depth - 1);
    node *parent = new_node(self, &right);
    lull_init(run->m, parent, &parent->left, let_go(run, left));
    lull_init(run->m, parent, &parent->right, right);
    return parent;
}

static uint64_t count_nodes(lull_instance *run, node *tree, uint64_t depth) {
    node *left = lull_load(run->m, &tree->left);
    if (!left) return 1;
    lull_root *right = hold(run, lull_load(run->m, &tree->right));
    uint64_t count = 1 + count_nodes(run, left, depth - 1);
    if (depth > SHALLOW) lull_poll(run->m);
    return count + count_nodes(run, let_go(run, right), depth - 1);
}

static void set_up(lull_instance *run) {
    gcbench *self = (gcbench *)run;
    self->node_type = DEFINE(run, node, offsetof(node, left), offsetof(node, right));
    self->blob_type = define_blob(run);
    self->drops_garbage = ((const settings *)run->settings)->garbage;
    self->depth = LEAST_DEPTH;
    build_bottom_up(self, run->size + STRETCH);
    self->tree = hold(run, build_top_down(self, run->size));
    blob *doubles = new_array(run, self->blob_type, DOUBLES * sizeof(double));
    for (size_t i = 1; i < DOUBLES / 2; i++)
        memcpy(doubles->bytes + i * sizeof(double), &(double){1.0 / (double)i}, sizeof(double));
    self->doubles = hold(run, doubles);
}

/* The original looks at no temporary tree. Following one path to a leaf costs next to nothing. */
static uint64_t height_along(lull_mutator *m, node *tree, uint64_t turns) {
    uint64_t height = 0;
    for (; tree; turns >>= 1, height++) tree = lull_load(m, turns & 1 ? &tree->left : &tree->right);
    return height;
}

/* Each depth allocates as much, either way, as two stretch trees. */
static void step(lull_instance *run, uint64_t number) {
    gcbench *self = (gcbench *)run;
    uint64_t each_way = 2 * nodes_in(run->size + STRETCH) / nodes_in(self->depth);
    node *tree = (self->built < each_way ? build_top_down : build_bottom_up)(self, self->depth);
    fold(run, height_along(run->m, tree, number));
    if (++self->built < 2 * each_way) return;
    self->built = 0;
    self->depth = self->depth + 2 > run->size ? LEAST_DEPTH : self->depth + 2;
}

static void finish(lull_instance *run) {
    const gcbench *self = (gcbench *)run;
    fold(run, count_nodes(run, lull_root_get(self->tree), run->size));
    uint64_t bits;
    memcpy(&bits, ((blob *)lull_root_get(self->doubles))->bytes + 1000 * sizeof bits, sizeof bits);
    fold(run, bits);
}

static uint64_t peak_live_bytes(uint64_t size, const void *unused) {
    (void)unused;
    uint64_t stretching = nodes_in(size + STRETCH) * sizeof(node),
             running = 2 * nodes_in(size) * sizeof(node) + DOUBLES * sizeof(double);
    return stretching > running ? stretching : running;
}

LULL_WORKLOAD(gcbench,
              .summary = "GCBench: trees built top down and bottom up, beside one of depth SIZE",
              .min_size = LEAST_DEPTH, .max_size = 30, .default_size = 16, .default_warmup = 0,
              .default_ops = 89624, .peak_live_bytes = peak_live_bytes, .options = options,
              .settings_bytes = sizeof(settings), .instance_bytes = sizeof(gcbench),
              .set_up = set_up, .step = step, .finish = finish);
