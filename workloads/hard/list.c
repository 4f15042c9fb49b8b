/* One long linked list, which gives marking no parallelism. It is a queue: each step adds a node
 * with a payload at one end, and drops one at the other. */
#include "hard.h"

typedef struct link {
    lull_header header;
    lull_slot next, payload;
} link;

typedef struct list {
    lull_instance run;
    const lull_type *item_type, *link_type;
    lull_root *first, *last;
} list;

static void append(list *self, uint64_t id) {
    lull_instance *run = &self->run;
    lull_ref payload = new_item(run, self->item_type, id);
    link *fresh = new_keeping(run, self->link_type, &payload, NULL),
         *last = lull_root_get(self->last);
    lull_init(run->m, fresh, &fresh->payload, payload);
    if (last)
        lull_store(run->m, last, &last->next, fresh);
    else
        lull_root_set(run->m, self->first, fresh);
    lull_root_set(run->m, self->last, fresh);
}

static void set_up(lull_instance *run) {
    list *self = (list *)run;
    self->item_type = define_item(run);
    self->link_type = DEFINE(run, link, offsetof(link, next), offsetof(link, payload));
    self->first = hold(run, NULL);
    self->last = hold(run, NULL);
    for (uint64_t count = 0; count < run->size; count++) append(self, next_random(run));
}

static void step(lull_instance *run, uint64_t number) {
    list *self = (list *)run;
    append(self, number);
    link *first = lull_root_get(self->first);
    fold(run, id_of_item(lull_load(run->m, &first->payload)));
    lull_root_set(run->m, self->first, lull_load(run->m, &first->next));
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return (size + 1) * (sizeof(link) + sizeof(item));
}

LULL_WORKLOAD(
    list, .summary = "Keeps a linked list of SIZE nodes with payloads: marking with no parallelism",
    .min_size = 1, .max_size = MAX_CHOICES, .default_size = 200000, .default_warmup = 200000,
    .default_ops = 1000000, .peak_live_bytes = peak_live_bytes, .instance_bytes = sizeof(list),
    .set_up = set_up, .step = step);
