/* For measuring what references cost: many of one kind, beside a ring of messages that die old and
 * so make cycles happen. Every kind gives the same checksum. */
#include "common.h"

enum { NONE, WEAK, EPHEMERON, FINALIZABLE, CHAIN };
enum { MESSAGE_BYTES = 1024, REFERENCE_BYTES = 64 };

typedef struct settings {
    uint64_t kind, die_together, lifetime, churn_bytes;
} settings;

typedef struct referent {
    lull_header header;
    uint64_t number; /* From 1. Its finalizer makes it 0. */
} referent;

/* It stands in for a reference, when there is to be none. */
typedef struct holder {
    lull_header header;
    lull_slot referent;
    uint64_t padding[4];
} holder;

typedef struct references {
    lull_instance run;
    const lull_type *referent_type, *holder_type, *table_type, *blob_type;
    lull_root *referents; /* A table, or a chain's first key. */
    lull_root *references, *bereaved, *messages;
    size_t message_count;
} references;

#define SETTING(field) offsetof(settings, field)

static const lull_option options[] = {
    {"kind", LULL_OPTION_CHOICE, SETTING(kind), "weak",
     .help = "None: strong references. Chain: ephemerons whose values are each other's keys",
     .choices = (const char *const[]){"none", "weak", "ephemeron", "finalizable", "chain", NULL}},
    {"die-together", LULL_OPTION_FLAG, SETTING(die_together), "off", 0, 1,
     "Drop all the referents at once and make new ones, again and again"},
    {"lifetime", LULL_OPTION_COUNT, SETTING(lifetime), "500000", 1, 1000000000000,
     "Steps from one such death to the next"},
    {"churn", LULL_OPTION_SIZE, SETTING(churn_bytes), "32M", MESSAGE_BYTES, UINT64_C(1) << 40,
     "Live messages of 1K, of which each step replaces the oldest"},
    {0},
};

static uint64_t kind_of(const references *self) {
    return ((const settings *)self->run.settings)->kind;
}

static void finalize_referent(lull_mutator *m, lull_ref object, void *context) {
    (void)m, (void)context;
    ((referent *)object)->number = 0;
}

static lull_ref new_referent(references *self, uint64_t number) {
    referent *fresh = new_object(&self->run, self->referent_type);
    fresh->number = number;
    return fresh;
}

/* NULL for a finalizer, which lull keeps. */
static lull_ref refer_to(references *self, size_t index) {
    lull_instance *run = &self->run;
    lull_ref target = table_get(run, self->referents, index), value = NULL;
    switch (kind_of(self)) {
    case WEAK: return or_give_up(run, lull_reference_new(run->m, LULL_WEAK, target, NULL, NULL));
    case FINALIZABLE:
        or_give_up(run, lull_finalize(run->m, target, finalize_referent, NULL));
        return NULL;
    case EPHEMERON:
    case CHAIN:
        value = kind_of(self) == CHAIN && index + 1 < run->size
                    ? table_get(run, self->referents, index + 1)
                    : target;
        return or_give_up(run, lull_ephemeron_new(run->m, target, NULL, value));
    default: {
        holder *fresh = new_keeping(run, self->holder_type, &target, NULL);
        lull_init(run->m, fresh, &fresh->referent, target);
        return fresh;
    }
    }
}

/* A fixed order is the best one for some marker. In this one, any marker meets most ephemerons
 * before their keys, and one that repeats its passes needs about SIZE / 2 of them. */
static void shuffle(references *self) {
    lull_instance *run = &self->run;
    uint64_t state = run->random_state;
    for (size_t last = run->size - 1; last; last--, lull_poll(run->m)) {
        size_t other = draw_below(&state, last + 1);
        lull_ref moved = table_get(run, self->references, other);
        table_set(run, self->references, other, table_get(run, self->references, last));
        table_set(run, self->references, last, moved);
    }
}

/* The old references stay for one more lifetime, so that the collector has to clear them. */
static void renew(references *self) {
    lull_instance *run = &self->run;
    if (kind_of(self) != NONE)
        lull_root_set(run->m, self->bereaved, lull_root_get(self->references));
    lull_root_set(run->m, self->referents, NULL);
    lull_root_set(run->m, self->references, new_array(run, self->table_type, run->size));
    lull_root_set(run->m, self->referents, new_array(run, self->table_type, run->size));
    for (size_t index = 0; index < run->size; index++)
        table_set(run, self->referents, index, new_referent(self, index + 1));
    for (size_t index = 0; index < run->size; index++)
        table_set(run, self->references, index, refer_to(self, index));
    if (kind_of(self) != CHAIN) return;
    shuffle(self);
    lull_root_set(run->m, self->referents, table_get(run, self->referents, 0));
}

static const referent *referent_at(references *self, size_t index) {
    lull_instance *run = &self->run;
    lull_ref reference = table_get(run, self->references, index);
    switch (kind_of(self)) {
    case NONE: return lull_load(run->m, &((holder *)reference)->referent);
    case FINALIZABLE: return table_get(run, self->referents, index);
    default: return lull_reference_get(run->m, reference);
    }
}

static void check_referents(references *self) {
    lull_instance *run = &self->run;
    uint64_t sum = 0;
    for (size_t index = 0; index < run->size; index++, lull_poll(run->m)) {
        const referent *target = referent_at(self, index);
        require(run, target && target->number, "a live referent was cleared or finalized");
        sum += target->number;
    }
    require(run, sum == run->size * (run->size + 1) / 2, "a reference has the wrong referent");
    fold(run, sum);
}

static void replace_message(references *self, size_t index) {
    lull_instance *run = &self->run;
    table_set(run, self->messages, index,
              new_blob(run, self->blob_type, MESSAGE_BYTES, next_random(run)));
}

static void set_up(lull_instance *run) {
    references *self = (references *)run;
    if (kind_of(self) == FINALIZABLE) start_finalizers(run);
    self->referent_type = define(run, (lull_type_spec){"referent", sizeof(referent)});
    self->holder_type = DEFINE(run, holder, offsetof(holder, referent));
    self->table_type = define_table(run);
    self->blob_type = define_blob(run);
    self->referents = hold(run, NULL);
    self->references = hold(run, NULL);
    self->bereaved = hold(run, NULL);
    renew(self);
    self->message_count = ((const settings *)run->settings)->churn_bytes / MESSAGE_BYTES;
    self->messages = hold(run, new_array(run, self->table_type, self->message_count));
    for (size_t index = 0; index < self->message_count; index++) replace_message(self, index);
}

static void step(lull_instance *run, uint64_t number) {
    references *self = (references *)run;
    const settings *wish = run->settings;
    size_t oldest = number % self->message_count;
    fold(run, digest(table_get(run, self->messages, oldest)));
    replace_message(self, oldest);
    if (!wish->die_together || (number + 1) % wish->lifetime) return;
    check_referents(self);
    renew(self);
}

static void finish(lull_instance *run) { check_referents((references *)run); }

/* The same for every kind, so that they are compared in one heap. */
static uint64_t peak_live_bytes(uint64_t size, const void *chosen) {
    const settings *wish = chosen;
    uint64_t each = 2 * sizeof(lull_slot) + sizeof(referent) + REFERENCE_BYTES;
    return size * each * (wish->die_together ? 2 : 1) + wish->churn_bytes / 16 * 17;
}

LULL_WORKLOAD(references,
              .summary = "Holds SIZE references of one kind, beside messages that die old",
              .min_size = 1, .max_size = 30000000, .default_size = 100000, .default_warmup = 200000,
              .default_ops = 2000000, .peak_live_bytes = peak_live_bytes, .options = options,
              .settings_bytes = sizeof(settings), .instance_bytes = sizeof(references),
              .set_up = set_up, .step = step, .finish = finish);
