/* A ring of messages, in which each new one replaces the oldest. */
#include "common.h"

enum { MESSAGE_BYTES = 1024 };

typedef struct ring {
    lull_instance run;
    const lull_type *blob_type;
    lull_root *messages;
} ring;

static void replace(ring *self, size_t index) {
    lull_instance *run = &self->run;
    table_set(run, self->messages, index,
              new_blob(run, self->blob_type, MESSAGE_BYTES, next_random(run)));
}

static void set_up(lull_instance *run) {
    ring *self = (ring *)run;
    self->blob_type = define_blob(run);
    self->messages = hold(run, new_array(run, define_table(run), run->size));
    for (size_t index = 0; index < run->size; index++) replace(self, index);
}

static void step(lull_instance *run, uint64_t number) {
    ring *self = (ring *)run;
    size_t oldest = number % run->size;
    fold(run, digest(table_get(run, self->messages, oldest)));
    replace(self, oldest);
}

static void finish(lull_instance *run) {
    for (size_t index = 0; index < run->size; index++) {
        fold(run, digest(table_get(run, ((ring *)run)->messages, index)));
        lull_poll(run->m);
    }
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return size * (sizeof(lull_slot) + sizeof(blob) + MESSAGE_BYTES);
}

LULL_WORKLOAD(
    ring,
    .summary = "Replaces the oldest of SIZE messages: all survive the nursery, then die in order",
    .min_size = 1, .max_size = MAX_CHOICES, .default_size = 20000, .default_warmup = 100000,
    .default_ops = 500000, .peak_live_bytes = peak_live_bytes, .instance_bytes = sizeof(ring),
    .set_up = set_up, .step = step, .finish = finish);
