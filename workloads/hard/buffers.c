/* Retained objects of one awkward size, replaced at random. */
#include "hard.h"

typedef struct buffers_settings {
    uint64_t bytes, of_references;
} buffers_settings;

static const lull_option options[] = {
    {"buffer-size", LULL_OPTION_SIZE, offsetof(buffers_settings, bytes), "32K", 8, 1 << 30,
     "Of each one's elements; its header comes on top"},
    {"of-references", LULL_OPTION_FLAG, offsetof(buffers_settings, of_references), "off", 0, 1,
     "Make them arrays of references, not of bytes"},
    {0},
};

typedef struct buffers {
    lull_instance run;
    const lull_type *type;
    lull_root *all;
} buffers;

static void replace(buffers *self, size_t index) {
    lull_instance *run = &self->run;
    const buffers_settings *settings = run->settings;
    uint8_t mark = (uint8_t)next_random(run);
    lull_ref old = table_get(run, self->all, index), fresh;
    if (settings->of_references) {
        if (old) fold(run, (uintptr_t)lull_load(run->m, ((table *)old)->slots));
        fresh = new_array(run, self->type, settings->bytes / sizeof(lull_slot));
        lull_init(run->m, fresh, ((table *)fresh)->slots, lull_immediate(mark));
    } else {
        if (old) fold(run, digest(old));
        fresh = new_blob(run, self->type, settings->bytes, mark);
    }
    table_set(run, self->all, index, fresh);
}

static void set_up(lull_instance *run) {
    buffers *self = (buffers *)run;
    self->type = ((const buffers_settings *)run->settings)->of_references ? define_table(run)
                                                                          : define_blob(run);
    self->all = hold(run, new_array(run, define_table(run), run->size));
    for (size_t index = 0; index < run->size; index++) replace(self, index);
}

static void step(lull_instance *run, uint64_t number) {
    (void)number;
    replace((buffers *)run, below(run, run->size));
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    return (size + 1) *
           (((const buffers_settings *)settings)->bytes + sizeof(blob) + sizeof(lull_slot));
}

LULL_WORKLOAD(buffers, .summary = "Keeps SIZE objects just over half a region, or of any one size",
              .min_size = 1, .max_size = MAX_CHOICES, .default_size = 2000, .default_warmup = 4000,
              .default_ops = 10000, .peak_live_bytes = peak_live_bytes, .options = options,
              .settings_bytes = sizeof(buffers_settings), .instance_bytes = sizeof(buffers),
              .set_up = set_up, .step = step);
