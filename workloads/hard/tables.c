/* Tables of values of mixed sizes that are filled side by side and dropped one at a time, which
 * leaves holes all over a heap that does not move. Each table's values have a size of their own. */
#include "hard.h"

enum { TABLES = 8, SMALLEST_VALUE = 16, SIZE_DOUBLINGS = 7, MEAN_VALUE = 450 };

static const lull_option options[] = {
    {"page", LULL_OPTION_COUNT, 0, "1000", 0, 1000000,
     "Values in each page of a table's index; 0 for one array, of megabytes"},
    {0},
};

typedef struct tables {
    lull_instance run;
    const lull_type *blob_type, *table_type;
    lull_root *roots;
    size_t filled[TABLES], bytes[TABLES], least_bytes[TABLES];
} tables;

/* A full table holds this much, and on average they are half full. */
static size_t table_bytes(uint64_t size) { return size / TABLES * 2; }

static void start_table(tables *self, size_t which) {
    lull_instance *run = &self->run;
    self->least_bytes[which] = (size_t)SMALLEST_VALUE << below(run, SIZE_DOUBLINGS);
    self->filled[which] = self->bytes[which] = 0;
    lull_root_set(run->m, &self->roots[which], NULL);
}

/* A page's first slot holds the page before it. */
static void add_page(tables *self, size_t which) {
    lull_instance *run = &self->run;
    size_t page = *(const uint64_t *)run->settings,
           all = table_bytes(run->size) / (self->least_bytes[which] + sizeof(blob)) + 2;
    table *fresh = new_array(run, self->table_type, 1 + (page ? page : all));
    lull_init(run->m, fresh, fresh->slots, lull_root_get(&self->roots[which]));
    lull_root_set(run->m, &self->roots[which], fresh);
    self->filled[which] = 1;
}

/* Each table gets the same number of bytes in a step, so they fill in turn. */
static void add_to(tables *self, size_t which, size_t up_to_bytes) {
    lull_instance *run = &self->run;
    while (self->bytes[which] < up_to_bytes && self->bytes[which] < table_bytes(run->size)) {
        const table *page = lull_root_get(&self->roots[which]);
        if (!page || self->filled[which] == page->array.length) add_page(self, which);
        size_t length = self->least_bytes[which] + below(run, self->least_bytes[which]);
        table_set(run, &self->roots[which], self->filled[which]++,
                  new_blob(run, self->blob_type, length, length));
        self->bytes[which] += length + sizeof(blob) + sizeof(lull_slot);
    }
}

static void set_up(lull_instance *run) {
    tables *self = (tables *)run;
    self->blob_type = define_blob(run);
    self->table_type = define_table(run);
    self->roots = or_give_up(run, lull_frame_push(run->m, TABLES));
    for (size_t which = 0; which < TABLES; which++) {
        start_table(self, which);
        add_to(self, which, table_bytes(run->size) / TABLES * which);
    }
}

static void step(lull_instance *run, uint64_t number) {
    tables *self = (tables *)run;
    size_t which = number % TABLES, phase = table_bytes(run->size) / TABLES * which;
    size_t due = (number / TABLES + 1) * MEAN_VALUE + phase, full = table_bytes(run->size);
    if (due % full < MEAN_VALUE) {
        if (self->filled[which])
            fold(run, self->filled[which] + digest(table_get(run, &self->roots[which], 1)));
        start_table(self, which);
    }
    add_to(self, which, due % full);
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return size + size / 3;
}

LULL_WORKLOAD(
    tables,
    .summary =
        "Fills tables of about SIZE bytes side by side, and drops one at a time: fragmentation",
    .min_size = 16384, .max_size = UINT64_C(1) << 36, .default_size = 16000000,
    .default_warmup = 100000, .default_ops = 400000, .peak_live_bytes = peak_live_bytes,
    .options = options, .settings_bytes = sizeof(uint64_t), .instance_bytes = sizeof(tables),
    .set_up = set_up, .step = step);
