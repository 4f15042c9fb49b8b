/* One old object that all the others point to. Its neighbours die, so its region is worth
 * collecting but for the references into it. */
#include "hard.h"

typedef struct popular {
    lull_instance run;
    const lull_type *item_type;
    lull_root *star, *fans;
} popular;

static void admire(popular *self, item *fan) {
    lull_store(self->run.m, fan, &fan->link, lull_root_get(self->star));
}

static void set_up(lull_instance *run) {
    popular *self = (popular *)run;
    self->item_type = define_item(run);
    self->fans = hold_items(run, self->item_type, run->size);
    self->star = hold(run, table_get(run, self->fans, run->size / 2));
    for (size_t index = 0; index < run->size; index++, lull_poll(run->m))
        admire(self, table_get(run, self->fans, index));
}

static void step(lull_instance *run, uint64_t number) {
    popular *self = (popular *)run;
    item *fan = replace_item(run, self->item_type, self->fans, number);
    admire(self, fan);
    fold(run, id_of_item(lull_load(run->m, &fan->link)));
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return (size + 1) * (sizeof(item) + sizeof(lull_slot));
}

LULL_WORKLOAD(popular, .summary = "Replaces SIZE objects that all point to one old one",
              .min_size = 1, .max_size = MAX_CHOICES, .default_size = 200000,
              .default_warmup = 200000, .default_ops = 1000000, .peak_live_bytes = peak_live_bytes,
              .instance_bytes = sizeof(popular), .set_up = set_up, .step = step);
