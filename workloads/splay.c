/* A splay tree whose nodes carry small trees, with one insertion and one removal in each step. */
#include "pairs.h"

enum { PAYLOAD_DEPTH = 4, PAYLOAD_PAIRS = 31 };
enum { LEFT, RIGHT };

typedef struct node {
    lull_header header;
    lull_slot child[2], payload;
    uint64_t key;
} node;

typedef struct splay {
    lull_instance run;
    const lull_type *pair_type, *node_type;
    lull_root *root;
} splay;

LULL_INLINE node *child(lull_mutator *m, node *parent, int side) {
    return lull_load(m, &parent->child[side]);
}

LULL_INLINE void set_child(lull_mutator *m, node *parent, int side, node *value) {
    lull_store(m, parent, &parent->child[side], value);
}

/* The nodes that the search has passed on one side. They hang from `last` by its `side` child. */
typedef struct passed {
    node *first, *last;
} passed;

LULL_INLINE void hang(lull_mutator *m, passed *list, int side, node *next) {
    if (list->last)
        set_child(m, list->last, side, next);
    else
        list->first = next;
    list->last = next;
}

/* Goes one or two levels down toward `side`. Returns false if the search ends at `*at`. */
LULL_INLINE bool descend(lull_mutator *m, node **at, uint64_t key, int side, passed *beyond) {
    node *down = child(m, *at, side);
    if (down && (side == LEFT ? key < down->key : key > down->key)) {
        set_child(m, *at, side, child(m, down, !side));
        set_child(m, down, !side, *at);
        *at = down;
        down = child(m, down, side);
    }
    if (!down) return false;
    hang(m, beyond, side, *at);
    *at = down;
    return true;
}

/* Top-down splaying. Returns the new root: the node with `key`, or one next to where it would be.
 */
static node *splay_to(lull_mutator *m, node *at, uint64_t key) {
    passed lower = {0}, higher = {0};
    while (at->key != key && (key < at->key ? descend(m, &at, key, LEFT, &higher)
                                            : descend(m, &at, key, RIGHT, &lower))) {
    }
    hang(m, &lower, RIGHT, child(m, at, LEFT));
    hang(m, &higher, LEFT, child(m, at, RIGHT));
    set_child(m, at, LEFT, lower.first);
    set_child(m, at, RIGHT, higher.first);
    return at;
}

static uint64_t splay_to_unused_key(splay *self) {
    for (node *root = lull_root_get(self->root);;) {
        uint64_t key = next_random(&self->run) >> 1;
        if (!root) return key;
        root = splay_to(self->run.m, root, key);
        lull_root_set(self->run.m, self->root, root);
        if (root->key != key) return key;
    }
}

static void insert(splay *self) {
    lull_instance *run = &self->run;
    lull_mutator *m = run->m;
    uint64_t key = splay_to_unused_key(self);
    lull_ref payload = build_tree(run, self->pair_type, PAYLOAD_DEPTH);
    node *fresh = new_keeping(run, self->node_type, &payload, NULL);
    node *root = lull_root_get(self->root);
    lull_init(m, fresh, &fresh->payload, payload);
    fresh->key = key;
    if (root) {
        int side = key < root->key ? LEFT : RIGHT;
        lull_init(m, fresh, &fresh->child[side], child(m, root, side));
        lull_init(m, fresh, &fresh->child[!side], root);
        set_child(m, root, side, NULL);
    }
    lull_root_set(m, self->root, fresh);
}

static void remove_near(splay *self, uint64_t key) {
    lull_mutator *m = self->run.m;
    node *gone = splay_to(m, lull_root_get(self->root), key);
    fold(&self->run, gone->key + count_pairs(m, lull_load(m, &gone->payload)));
    node *root = child(m, gone, LEFT), *right = child(m, gone, RIGHT);
    if (root) {
        root = splay_to(m, root, gone->key);
        set_child(m, root, RIGHT, right);
    }
    lull_root_set(m, self->root, root ? root : right);
}

static void set_up(lull_instance *run) {
    splay *self = (splay *)run;
    self->pair_type = define_pair(run);
    self->node_type = DEFINE(run, node, offsetof(node, child[LEFT]), offsetof(node, child[RIGHT]),
                             offsetof(node, payload));
    self->root = hold(run, NULL);
    for (uint64_t count = 0; count < run->size; count++) insert(self);
}

static void step(lull_instance *run, uint64_t number) {
    (void)number;
    insert((splay *)run);
    remove_near((splay *)run, next_random(run) >> 1);
}

static void finish(lull_instance *run) {
    for (splay *self = (splay *)run; lull_root_get(self->root); lull_poll(run->m))
        remove_near(self, 0);
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return (size + 1) * (sizeof(node) + PAYLOAD_PAIRS * sizeof(pair));
}

LULL_WORKLOAD(
    splay,
    .summary = "Inserts and removes in a splay tree of SIZE nodes: small survivors, many stores",
    .min_size = 1, .max_size = MAX_CHOICES, .default_size = 10000, .default_warmup = 20000,
    .default_ops = 80000, .peak_live_bytes = peak_live_bytes, .instance_bytes = sizeof(splay),
    .set_up = set_up, .step = step, .finish = finish);
