/* A cache that leaves eviction to the collector. A weak table maps each key to an entry, which
 * refers back to the key and holds a value softly. A lost value is computed again, so the checksum
 * does not show when that was. */
#include "common.h"

enum { LEAST_VALUE_BYTES = 32, VALUE_SIZES = 352, STEPS_PER_NEW_KEY = 4 };

/* In the heap, since a finalizer may outlive the instance. */
typedef struct ledger {
    lull_header header;
    uint64_t wrongly_finalized;
} ledger;

typedef enum key_state { IN_USE, RETIRED, FINALIZED } key_state;

typedef struct key {
    lull_header header;
    lull_slot ledger;
    uint64_t number, state;
} key;

typedef struct entry {
    lull_header header;
    lull_slot key, soft_value;
} entry;

typedef struct weakcache {
    lull_instance run;
    const lull_type *key_type, *entry_type, *blob_type;
    lull_root *keys, *entries, *ledger;
} weakcache;

static void finalize_key(lull_mutator *m, lull_ref object, void *context) {
    (void)context;
    key *dead = object;
    ledger *book = lull_load(m, &dead->ledger);
    if (__atomic_exchange_n(&dead->state, FINALIZED, __ATOMIC_RELAXED) != RETIRED)
        __atomic_fetch_add(&book->wrongly_finalized, 1, __ATOMIC_RELAXED);
}

static void add_key(weakcache *self, size_t index) {
    lull_instance *run = &self->run;
    key *fresh = new_object(run, self->key_type);
    fresh->number = next_random(run);
    lull_init(run->m, fresh, &fresh->ledger, lull_root_get(self->ledger));
    lull_ref owner = or_give_up(run, lull_finalize(run->m, fresh, finalize_key, NULL));
    table_set(run, self->keys, index, owner);
    entry *empty = new_keeping(run, self->entry_type, &owner, NULL);
    lull_init(run->m, empty, &empty->key, owner);
    if (!lull_weak_table_put(run->m, lull_root_get(self->entries), owner, empty))
        lull_give_up(run, lull_last_error(run->m));
}

static entry *entry_at(weakcache *self, size_t index) {
    lull_instance *run = &self->run;
    key *wanted = table_get(run, self->keys, index);
    entry *found = lull_weak_table_get(run->m, lull_root_get(self->entries), wanted);
    require(run, found && lull_load(run->m, &found->key) == wanted, "a live key lost its entry");
    return found;
}

static void look_up(weakcache *self, size_t index) {
    lull_instance *run = &self->run;
    uint64_t number = ((key *)table_get(run, self->keys, index))->number;
    size_t length = LEAST_VALUE_BYTES + number % VALUE_SIZES;
    lull_ref soft = lull_load(run->m, &entry_at(self, index)->soft_value);
    blob *value = soft ? lull_reference_get(run->m, soft) : NULL;
    if (!value) {
        lull_root *held = hold(run, new_blob(run, self->blob_type, length, number));
        soft =
            or_give_up(run, lull_reference_new(run->m, LULL_SOFT, lull_root_get(held), NULL, NULL));
        entry *owner = entry_at(self, index);
        lull_store(run->m, owner, &owner->soft_value, soft);
        value = let_go(run, held);
    }
    require(run, digest(value) == length + 2 * (number & UINT8_MAX), "a cached value is damaged");
    fold(run, digest(value));
}

static void set_up(lull_instance *run) {
    weakcache *self = (weakcache *)run;
    self->key_type = DEFINE(run, key, offsetof(key, ledger));
    self->entry_type = DEFINE(run, entry, offsetof(entry, key), offsetof(entry, soft_value));
    self->blob_type = define_blob(run);
    self->ledger =
        hold(run, new_object(run, define(run, (lull_type_spec){"ledger", sizeof(ledger)})));
    self->entries = hold(run, or_give_up(run, lull_weak_table_new(run->m)));
    self->keys = hold(run, new_array(run, define_table(run), run->size));
    for (size_t index = 0; index < run->size; index++) add_key(self, index);
}

static void step(lull_instance *run, uint64_t number) {
    weakcache *self = (weakcache *)run;
    look_up(self, below(run, run->size));
    if (number % STEPS_PER_NEW_KEY) return;
    size_t index = below(run, run->size);
    key *old = table_get(run, self->keys, index);
    require(run, __atomic_exchange_n(&old->state, RETIRED, __ATOMIC_RELAXED) == IN_USE,
            "a live key was finalized");
    add_key(self, index);
}

static void finish(lull_instance *run) {
    weakcache *self = (weakcache *)run;
    for (size_t index = 0; index < run->size; index++, lull_poll(run->m)) look_up(self, index);
    ledger *book = lull_root_get(self->ledger);
    require(run, !__atomic_load_n(&book->wrongly_finalized, __ATOMIC_RELAXED),
            "a key was finalized while it lived, or twice");
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    enum { BOOKKEEPING_BYTES = 280 };
    return size * (BOOKKEEPING_BYTES + sizeof(blob) + LEAST_VALUE_BYTES + VALUE_SIZES / 2);
}

LULL_WORKLOAD(weakcache,
              .summary = "Looks up soft values by SIZE weak keys, which die and are finalized",
              .min_size = 1, .max_size = MAX_CHOICES, .default_size = 20000,
              .default_warmup = 200000, .default_ops = 1000000, .peak_live_bytes = peak_live_bytes,
              .instance_bytes = sizeof(weakcache), .set_up_shared = start_finalizers,
              .set_up = set_up, .step = step, .finish = finish);
