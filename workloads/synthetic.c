/* A load that is all options. Each object that a step allocates either joins the long-lived ones,
 * or a short queue, in place of one that dies. So the live size is steady, and a long life lasts,
 * on average, the live size divided by the share that survives. */
#include "common.h"
#include <math.h>

enum { FIXED, UNIFORM, EXPONENTIAL, PARETO };
enum { FIXED_LIVES, EXPONENTIAL_LIVES, SKEWED_LIVES };
enum { ANCHORS = 4096, MAX_TIMES_THE_MEAN = 1000 };

typedef struct settings {
    uint64_t step_bytes, allocation_rate, object_bytes, sizes, survival, lifetimes, short_life;
    uint64_t mutations, phase_steps, phase_survival, phase_rate;
} settings;

typedef struct item {
    lull_array_header array;
    lull_slot anchor;
    uint64_t born; /* Bytes allocated before it. */
    uint8_t bytes[];
} item;

typedef struct population {
    lull_root *table;
    size_t count, next;
} population;

typedef struct synthetic {
    lull_instance run;
    const lull_type *item_type;
    population long_lived, short_lived, anchors;
    uint64_t allocated, owed, due_ns;
} synthetic;

#define SETTING(field) offsetof(settings, field)
#define GIB (UINT64_C(1) << 30)

static const lull_option options[] = {
    {"step-bytes", LULL_OPTION_SIZE, SETTING(step_bytes), "1K", 1, GIB, "What one step allocates"},
    {"allocation-rate", LULL_OPTION_SIZE, SETTING(allocation_rate), "0", 0, 1024 * GIB,
     "Bytes that each thread allocates in a second at most; 0 for no limit"},
    {"object-size", LULL_OPTION_SIZE, SETTING(object_bytes), "96", sizeof(item), GIB,
     "The mean, header included"},
    {"sizes", LULL_OPTION_CHOICE, SETTING(sizes), "exponential",
     .help = "The distribution of what objects have beyond the least size",
     .choices = (const char *const[]){"fixed", "uniform", "exponential", "pareto", NULL}},
    {"survival", LULL_OPTION_PERCENT, SETTING(survival), "10", 0, 100,
     "The share of objects that are long-lived"},
    {"lifetimes", LULL_OPTION_CHOICE, SETTING(lifetimes), "exponential",
     .help = "Fixed: the oldest dies. Exponential: any. Skewed: four deaths in five strike a fifth",
     .choices = (const char *const[]){"fixed", "exponential", "skewed", NULL}},
    {"short-life", LULL_OPTION_SIZE, SETTING(short_life), "16K", 0, GIB,
     "The other objects live, on average, until this much more of them is allocated"},
    {"mutations", LULL_OPTION_COUNT, SETTING(mutations), "1", 0, 1000000,
     "Stores of one long-lived object into another, in each step"},
    {"phase-steps", LULL_OPTION_COUNT, SETTING(phase_steps), "0", 0, 1000000000000,
     "Go back and forth to a second phase after this many steps; 0 for never"},
    {"phase-survival", LULL_OPTION_PERCENT, SETTING(phase_survival), "auto", 0, 100,
     "Survival in the second phase. Auto: the same"},
    {"phase-rate", LULL_OPTION_PERCENT, SETTING(phase_rate), "100", 0, 100000,
     "Allocation in the second phase, for each step and each second, against the first"},
    {0},
};

/* Over 0, and up to 1. */
static double fraction(lull_instance *run) {
    return (double)((next_random(run) >> 11) + 1) * 0x1p-53;
}

/* Each has a mean of 1. */
static double times_the_mean(lull_instance *run, uint64_t distribution) {
    switch (distribution) {
    case UNIFORM: return 2 * fraction(run);
    case EXPONENTIAL: return -log(fraction(run));
    case PARETO: return fmin(0.5 / sqrt(fraction(run)), MAX_TIMES_THE_MEAN);
    default: return 1;
    }
}

static item *new_item(synthetic *self) {
    const settings *wish = self->run.settings;
    double extra =
        (double)(wish->object_bytes - sizeof(item)) * times_the_mean(&self->run, wish->sizes);
    size_t length = (size_t)(extra / 8 + fraction(&self->run) * 0.999999) * 8;
    item *fresh = new_array(&self->run, self->item_type, length);
    fresh->born = self->allocated;
    self->allocated += sizeof(item) + length;
    return fresh;
}

static size_t next_to_die(lull_instance *run, population *group) {
    size_t count = group->count, fifth = (count + 4) / 5;
    switch (((const settings *)run->settings)->lifetimes) {
    case FIXED_LIVES: return group->next++ % count;
    case EXPONENTIAL_LIVES: return below(run, count);
    default:
        return below(run, 5) || fifth == count ? below(run, fifth)
                                               : fifth + below(run, count - fifth);
    }
}

static void join(synthetic *self, population *group, item *fresh) {
    if (!group->count) return;
    size_t index = next_to_die(&self->run, group);
    const item *dying = table_get(&self->run, group->table, index);
    fold(&self->run, dying->born + dying->array.length);
    table_set(&self->run, group->table, index, fresh);
}

static void populate(synthetic *self, population *group, const lull_type *table_type,
                     uint64_t count) {
    group->count = count < MAX_CHOICES ? count : MAX_CHOICES;
    group->table = hold(&self->run, new_array(&self->run, table_type, group->count));
    for (size_t index = 0; index < group->count; index++)
        table_set(&self->run, group->table, index, new_item(self));
}

static void set_up(lull_instance *run) {
    synthetic *self = (synthetic *)run;
    const settings *wish = run->settings;
    const lull_type *table_type = define_table(run);
    self->item_type =
        define(run, (lull_type_spec){"item", sizeof(item), (const size_t[]){offsetof(item, anchor)},
                                     1, LULL_BYTE_ARRAY});
    uint64_t count = run->size / (wish->object_bytes + sizeof(lull_slot)) + 1;
    uint64_t anchors = count / 16 < ANCHORS ? count / 16 : ANCHORS;
    populate(self, &self->anchors, table_type, anchors);
    populate(self, &self->long_lived, table_type, count - anchors);
    populate(self, &self->short_lived, table_type, wish->short_life / wish->object_bytes);
}

/* Anchors never die, so that a mutation keeps nothing alive. A tiny heap has none. */
static void mutate(synthetic *self) {
    lull_instance *run = &self->run;
    item *holder = table_get(run, self->long_lived.table, below(run, self->long_lived.count));
    lull_store(run->m, holder, &holder->anchor,
               self->anchors.count
                   ? table_get(run, self->anchors.table, below(run, self->anchors.count))
                   : holder);
    lull_poll(run->m);
}

/* A thread that a pause has held up catches up, but not with the wait between a run's stages. */
static void keep_pace(synthetic *self, const settings *wish) {
    enum { MOST_BEHIND_NS = 100000000 };
    uint64_t now = lull_now_ns();
    if (self->due_ns + MOST_BEHIND_NS < now) self->due_ns = now;
    self->due_ns += wish->step_bytes * 1000000000 / wish->allocation_rate;
    while (lull_now_ns() < self->due_ns) lull_poll(self->run.m);
}

static void step(lull_instance *run, uint64_t number) {
    synthetic *self = (synthetic *)run;
    const settings *wish = run->settings;
    bool second = wish->phase_steps && number / wish->phase_steps % 2;
    uint64_t survival =
        second && wish->phase_survival != LULL_AUTO ? wish->phase_survival : wish->survival;
    if (!self->owed) self->owed = self->allocated;
    self->owed += second ? wish->step_bytes * wish->phase_rate / 100 : wish->step_bytes;
    while (self->allocated < self->owed) {
        item *fresh = new_item(self);
        join(self, below(run, 100) < survival ? &self->long_lived : &self->short_lived, fresh);
    }
    for (uint64_t done = 0; done < wish->mutations; done++) mutate(self);
    if (wish->allocation_rate) keep_pace(self, wish);
}

static void finish(lull_instance *run) {
    const population *group = &((synthetic *)run)->long_lived;
    for (size_t index = 0; index < group->count; index++, lull_poll(run->m)) {
        item *kept = table_get(run, group->table, index);
        const item *anchor = lull_load(run->m, &kept->anchor);
        fold(run, kept->born + (anchor ? anchor->born : 0));
    }
}

static uint64_t peak_live_bytes(uint64_t size, const void *chosen) {
    const settings *wish = chosen;
    return size + wish->short_life * 5 / 4 +
           wish->object_bytes * (wish->sizes == PARETO ? 100 : 12);
}

LULL_WORKLOAD(synthetic,
              .summary = "Keeps SIZE bytes live, and allocates and mutates as its options say",
              .min_size = 1, .max_size = 1024 * GIB, .default_size = 16000000,
              .default_warmup = 100000, .default_ops = 400000, .peak_live_bytes = peak_live_bytes,
              .options = options, .settings_bytes = sizeof(settings),
              .instance_bytes = sizeof(synthetic), .set_up = set_up, .step = step,
              .finish = finish);
