/* Very many globals and handles, each with an item that is replaced at random. */
#include "hard.h"
#include <stdlib.h>

typedef struct roots {
    lull_instance run;
    const lull_type *item_type;
    lull_slot *globals, **handles;
} roots;

static void set_up(lull_instance *run) {
    roots *self = (roots *)run;
    self->item_type = define_item(run);
    self->globals = or_give_up(run, lull_globals_new(run->m, run->size));
    if (!(self->handles = calloc(run->size, sizeof(lull_slot *))))
        lull_give_up(run, &(lull_error){LULL_SYSTEM, "no memory for the list of handles"});
    for (size_t index = 0; index < run->size; index++) {
        lull_store(run->m, NULL, &self->globals[index], new_item(run, self->item_type, index));
        self->handles[index] =
            or_give_up(run, lull_handle_new(run->m, new_item(run, self->item_type, index)));
    }
}

static void step(lull_instance *run, uint64_t number) {
    roots *self = (roots *)run;
    lull_slot *global = &self->globals[below(run, run->size)],
              **handle = &self->handles[below(run, run->size)];
    fold(run, id_of_item(lull_load(run->m, global)) + id_of_item(lull_load(run->m, *handle)));
    lull_store(run->m, NULL, global, new_item(run, self->item_type, number));
    lull_handle_free(run->m, *handle);
    *handle = or_give_up(run, lull_handle_new(run->m, new_item(run, self->item_type, number)));
}

static void finish(lull_instance *run) { free(((roots *)run)->handles); }

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return 2 * size * sizeof(item);
}

LULL_WORKLOAD(roots, .summary = "Replaces the objects of SIZE globals and SIZE handles",
              .min_size = 1, .max_size = 10000000, .default_size = 100000, .default_warmup = 100000,
              .default_ops = 400000, .peak_live_bytes = peak_live_bytes,
              .instance_bytes = sizeof(roots), .set_up = set_up, .step = step, .finish = finish);
