/* Each thread makes messages, and reads those in its own table. A set share of what it makes goes
 * to the table of a thread on another node. */
#include "common.h"

enum { MAX_THREADS = 4096, MESSAGE_BYTES = 240 };

typedef struct settings {
    uint64_t remote_share;
} settings;

static const lull_option options[] = {
    {"remote-share", LULL_OPTION_PERCENT, offsetof(settings, remote_share), "25", 0, 100,
     "Messages that are made for a thread on another node"},
    {0},
};

/* The run's barrier between set-up and the first step publishes the desks. */
typedef struct office {
    unsigned count;
    struct desk {
        lull_slot *table;
        unsigned node;
    } desks[MAX_THREADS];
} office;

typedef struct handoff {
    lull_instance run;
    const lull_type *blob_type;
    struct desk *own;
    const struct desk *partner;
} handoff;

static lull_slot *any_slot(lull_instance *run, table *messages) {
    return &messages->slots[below(run, run->size)];
}

static void deliver(lull_instance *run, const struct desk *to, size_t index) {
    uint64_t fill = next_random(run);
    blob *message = new_blob(run, ((handoff *)run)->blob_type, MESSAGE_BYTES, fill);
    fold(run, digest(message));
    table *messages = lull_load(run->m, to->table);
    lull_ref displaced = NULL;
    while (!lull_compare_and_swap(run->m, messages, &messages->slots[index], &displaced, message)) {
    }
}

/* Which message is there depends on timing, so it is checked, and kept out of the checksum. */
static void read_one(lull_instance *run, const struct desk *desk) {
    const blob *message = lull_load(run->m, any_slot(run, lull_load(run->m, desk->table)));
    if (message->array.length == MESSAGE_BYTES &&
        memcmp(message->bytes, message->bytes + 1, MESSAGE_BYTES - 1) == 0)
        return;
    lull_give_up(run, &(lull_error){LULL_CORRUPT, "handoff: a message was damaged"});
}

static void set_up(lull_instance *run) {
    handoff *self = (handoff *)run;
    office *all = run->shared;
    self->blob_type = define_blob(run);
    self->own = &all->desks[__atomic_fetch_add(&all->count, 1, __ATOMIC_SEQ_CST)];
    *self->own = (struct desk){or_give_up(run, lull_globals_new(run->m, 1)),
                               lull_current_node(lull_heap_of(run->m))};
    lull_store(run->m, NULL, self->own->table, new_array(run, define_table(run), run->size));
    for (size_t index = 0; index < run->size; index++) deliver(run, self->own, index);
}

/* Desks go in the order of their nodes, and then of their arrival. */
static size_t rank_of(const office *all, const struct desk *desk) {
    size_t rank = 0;
    for (const struct desk *each = all->desks; each < all->desks + all->count; each++)
        rank += each->node < desk->node || (each->node == desk->node && each < desk);
    return rank;
}

/* As many desks further on as the fullest node has, so that each thread gets one sender. */
static const struct desk *partner_of(const office *all, const struct desk *own) {
    size_t on_node[LULL_MAX_NODES] = {0}, most = 0;
    for (const struct desk *each = all->desks; each < all->desks + all->count; each++)
        if (++on_node[each->node] > most) most++;
    size_t rank = rank_of(all, own) + (most < all->count ? most : 1);
    if (rank >= all->count) rank -= all->count;
    unsigned node = 0;
    for (; rank >= on_node[node]; node++) rank -= on_node[node];
    const struct desk *partner = all->desks;
    while (partner->node != node || rank--) partner++;
    return partner;
}

static void step(lull_instance *run, uint64_t number) {
    handoff *self = (handoff *)run;
    if (!self->partner) self->partner = partner_of(run->shared, self->own);
    bool sends = below(run, 100) < ((const settings *)run->settings)->remote_share;
    deliver(run, sends ? self->partner : self->own, number % run->size);
    read_one(run, self->own);
}

static uint64_t peak_live_bytes(uint64_t size, const void *given) {
    (void)given;
    return size * (sizeof(lull_slot) + sizeof(blob) + MESSAGE_BYTES);
}

LULL_WORKLOAD(handoff,
              .summary = "Reads a table of SIZE messages, a share of them made on another node",
              .min_size = 1, .max_size = MAX_CHOICES, .default_size = 50000,
              .default_warmup = 200000, .default_ops = 1000000, .peak_live_bytes = peak_live_bytes,
              .options = options, .settings_bytes = sizeof(settings),
              .instance_bytes = sizeof(handoff), .shared_bytes = sizeof(office), .set_up = set_up,
              .step = step);
