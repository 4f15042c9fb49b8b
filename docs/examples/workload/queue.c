/* A workload of one's own: a queue of `size` numbers, as a linked list. */
#include <lull/workload.h>

typedef struct cell {
    lull_header header;
    lull_slot next;
    uint64_t number;
} cell;

typedef struct queue {
    lull_instance run;
    const lull_type *cell_type;
    lull_root *first, *last;
} queue;

static void append(queue *self, uint64_t number) {
    lull_mutator *m = self->run.m;
    cell *fresh = lull_alloc(m, self->cell_type);
    if (!fresh) lull_give_up(&self->run, lull_last_error(m));
    fresh->number = number;
    cell *last = lull_root_get(self->last);
    if (last)
        lull_store(m, last, &last->next, fresh);
    else
        lull_root_set(m, self->first, fresh);
    lull_root_set(m, self->last, fresh);
}

static void set_up(lull_instance *run) {
    queue *self = (queue *)run;
    const size_t refs[] = {offsetof(cell, next)};
    lull_error error;
    self->cell_type = lull_type_register(lull_heap_of(run->m),
                                         &(lull_type_spec){"cell", sizeof(cell), refs, 1}, &error);
    if (!self->cell_type) lull_give_up(run, &error);
    self->first = lull_frame_push(run->m, 2);
    if (!self->first) lull_give_up(run, lull_last_error(run->m));
    self->last = self->first + 1;
    for (uint64_t number = 0; number < run->size; number++) append(self, number);
}

static void step(lull_instance *run, uint64_t number) {
    queue *self = (queue *)run;
    append(self, run->size + number);
    cell *oldest = lull_root_get(self->first);
    run->checksum += oldest->number;
    lull_root_set(run->m, self->first, lull_load(run->m, &oldest->next));
    lull_store(run->m, oldest, &oldest->next, NULL);
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return (size + 1) * sizeof(cell);
}

LULL_WORKLOAD(queue, .summary = "Moves numbers through a linked queue of SIZE cells", .min_size = 1,
              .max_size = 1000000000, .default_size = 100000, .default_ops = 5000000,
              .peak_live_bytes = peak_live_bytes, .instance_bytes = sizeof(queue), .set_up = set_up,
              .step = step);
