/* A chained hash table that serves four reads for each write. */
#include "common.h"

enum { MIN_VALUE_BYTES = 32, MAX_VALUE_BYTES = 384, READS = 4 };

typedef struct entry {
    lull_header header;
    lull_slot next, value;
    uint64_t key;
} entry;

typedef struct cache {
    lull_instance run;
    const lull_type *blob_type, *entry_type;
    lull_root *buckets;
    size_t bucket_count;
} cache;

/* Where a key's entry is linked, or would be. Valid until the next safepoint. */
typedef struct place {
    lull_ref holder;
    lull_slot *link;
    entry *found;
} place;

LULL_INLINE place find(cache *self, uint64_t key) {
    table *buckets = lull_root_get(self->buckets);
    place at = {buckets, &buckets->slots[key % self->bucket_count]};
    while ((at.found = lull_load(self->run.m, at.link)) && at.found->key != key)
        at = (place){at.found, &at.found->next};
    return at;
}

static blob *value_of(cache *self, uint64_t key) {
    return lull_load(self->run.m, &find(self, key).found->value);
}

/* Its `next` is the caller's to initialise. */
LULL_INLINE entry *new_entry(cache *self, uint64_t key, lull_ref value) {
    entry *fresh = new_keeping(&self->run, self->entry_type, &value, NULL);
    lull_init(self->run.m, fresh, &fresh->value, value);
    fresh->key = key;
    return fresh;
}

LULL_INLINE void put(cache *self, uint64_t key) {
    lull_instance *run = &self->run;
    size_t length = MIN_VALUE_BYTES + below(run, MAX_VALUE_BYTES - MIN_VALUE_BYTES + 1);
    entry *fresh = new_entry(self, key, new_blob(run, self->blob_type, length, next_random(run)));
    place at = find(self, key);
    lull_init(run->m, fresh, &fresh->next, at.found ? lull_load(run->m, &at.found->next) : NULL);
    lull_store(run->m, at.holder, at.link, fresh);
}

static blob *copy_of(cache *self, lull_ref value) {
    size_t length = ((blob *)value)->array.length;
    blob *copy = new_array_keeping(&self->run, self->blob_type, length, &value);
    memcpy(copy->bytes, ((blob *)value)->bytes, length);
    return copy;
}

static void set_up(lull_instance *run) {
    cache *self = (cache *)run;
    self->blob_type = define_blob(run);
    self->entry_type = DEFINE(run, entry, offsetof(entry, next), offsetof(entry, value));
    self->bucket_count = (run->size + 1) / 2;
    self->buckets = hold(run, new_array(run, define_table(run), self->bucket_count));
    for (uint64_t key = 0; key < run->size; key++) put(self, key);
}

static void step(lull_instance *run, uint64_t number) {
    (void)number;
    cache *self = (cache *)run;
    lull_mutator *m = run->m;
    lull_root *reply = hold(run, NULL);
    for (int read = 0; read < READS; read++) {
        uint64_t key = below(run, run->size);
        entry *line = new_entry(self, key, copy_of(self, value_of(self, key)));
        lull_init(m, line, &line->next, lull_root_get(reply));
        lull_root_set(m, reply, line);
    }
    put(self, below(run, run->size));
    for (entry *line = let_go(run, reply); line; line = lull_load(m, &line->next))
        fold(run, line->key + digest(lull_load(m, &line->value)));
}

static void finish(lull_instance *run) {
    for (uint64_t key = 0; key < run->size; key++) {
        fold(run, digest(value_of((cache *)run, key)));
        lull_poll(run->m);
    }
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return size * (sizeof(lull_slot) + sizeof(entry) + sizeof(blob) +
                   (MIN_VALUE_BYTES + MAX_VALUE_BYTES) / 2);
}

LULL_WORKLOAD(cache,
              .summary = "Reads and replaces SIZE values in a hash table: scattered old garbage",
              .min_size = 1, .max_size = MAX_CHOICES, .default_size = 50000,
              .default_warmup = 50000, .default_ops = 200000, .peak_live_bytes = peak_live_bytes,
              .instance_bytes = sizeof(cache), .set_up = set_up, .step = step, .finish = finish);
