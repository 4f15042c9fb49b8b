/* Small objects fill the heap and grow old, and then all die but one in 64, which leaves one in
 * every page. From then on the program wants buffers, which fit in none of the holes. */
#include "hard.h"

enum { KEPT_ONE_IN = 64, LEAST_BUFFER = 8192, DOUBLINGS = 10, LARGEST_SHARE = 8 };

typedef struct fragments {
    lull_instance run;
    const lull_type *blob_type;
    lull_root *list, *buffers;
    size_t count, bytes; /* Of the buffers. */
} fragments;

static void thin_out(lull_instance *run, const lull_root *list) {
    lull_root *kept = hold(run, lull_root_get(list));
    for (item *from; (from = lull_root_get(kept)); lull_poll(run->m)) {
        item *next = from;
        for (int n = 0; next && n < KEPT_ONE_IN; n++) next = lull_load(run->m, &next->link);
        lull_store(run->m, from, &from->link, next);
        lull_root_set(run->m, kept, next);
    }
    let_go(run, kept);
}

static void set_up(lull_instance *run) {
    fragments *self = (fragments *)run;
    const lull_type *item_type = define_item(run);
    self->blob_type = define_blob(run);
    self->buffers = hold(run, new_array(run, define_table(run), run->size / LEAST_BUFFER));
    self->list = hold(run, NULL);
    for (uint64_t id = 0; id < run->size / sizeof(item); id++) {
        item *fresh = new_item(run, item_type, id);
        lull_init(run->m, fresh, &fresh->link, lull_root_get(self->list));
        lull_root_set(run->m, self->list, fresh);
    }
    thin_out(run, self->list);
}

static void drop_a_buffer(fragments *self) {
    lull_instance *run = &self->run;
    size_t index = below(run, self->count--);
    const blob *dropped = table_get(run, self->buffers, index);
    fold(run, digest(dropped));
    self->bytes -= dropped->array.length;
    table_set(run, self->buffers, index, table_get(run, self->buffers, self->count));
    table_set(run, self->buffers, self->count, NULL);
}

/* Each doubling of the length is as likely as any other. */
static void step(lull_instance *run, uint64_t number) {
    fragments *self = (fragments *)run;
    size_t length = (size_t)LEAST_BUFFER << below(run, DOUBLINGS);
    length += below(run, length);
    while (length > run->size / LARGEST_SHARE) length /= 2;
    while (self->bytes + length > run->size - run->size / KEPT_ONE_IN) drop_a_buffer(self);
    blob *fresh = new_blob(run, self->blob_type, length, number);
    table_set(run, self->buffers, self->count++, fresh);
    self->bytes += length;
}

static void finish(lull_instance *run) {
    lull_root *list = ((fragments *)run)->list;
    for (item *first; (first = lull_root_get(list)); lull_poll(run->m)) {
        fold(run, first->id);
        lull_root_set(run->m, list, lull_load(run->m, &first->link));
    }
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return size + size / LEAST_BUFFER * (sizeof(lull_slot) + sizeof(blob));
}

LULL_WORKLOAD(
    fragments,
    .summary = "Keeps SIZE bytes of buffers, after small objects have left one in every page",
    .min_size = 2 * LARGEST_SHARE * LEAST_BUFFER, .max_size = UINT64_C(1) << 40,
    .default_size = 100000000, .default_warmup = 0, .default_ops = 3000,
    .peak_live_bytes = peak_live_bytes, .instance_bytes = sizeof(fragments), .set_up = set_up,
    .step = step, .finish = finish);
