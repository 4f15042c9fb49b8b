/* One huge array of references, stored into at random. One slot in SPARSITY holds an item. */
#include "hard.h"

enum { SPARSITY = 32 };

typedef struct array {
    lull_instance run;
    const lull_type *item_type;
    lull_root *slots;
} array;

static void set_up(lull_instance *run) {
    array *self = (array *)run;
    self->item_type = define_item(run);
    self->slots = hold(run, new_array(run, define_table(run), run->size));
    for (size_t index = 0; index < run->size; index += SPARSITY)
        table_set(run, self->slots, index, new_item(run, self->item_type, index));
}

/* Replaces an item, and writes a number somewhere else. */
static void step(lull_instance *run, uint64_t number) {
    array *self = (array *)run;
    size_t home = below(run, run->size) / SPARSITY * SPARSITY, other = below(run, run->size);
    fold(run, id_of_item(table_get(run, self->slots, home)));
    table_set(run, self->slots, home, new_item(run, self->item_type, number));
    if (other % SPARSITY) table_set(run, self->slots, other, lull_immediate((intptr_t)number));
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return size * sizeof(lull_slot) + (size / SPARSITY + 1) * sizeof(item);
}

LULL_WORKLOAD(array, .summary = "Stores at random into one array of SIZE references", .min_size = 1,
              .max_size = MAX_CHOICES, .default_size = 2000000, .default_warmup = 200000,
              .default_ops = 1000000, .peak_live_bytes = peak_live_bytes,
              .instance_bytes = sizeof(array), .set_up = set_up, .step = step);
