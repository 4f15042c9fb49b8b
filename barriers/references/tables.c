/* The weak table and the interned strings: open addressing over an array of references.
 *
 * A reader takes no lock. An entry that has been cleared stays until a writer replaces it or builds
 * a new array, and the collector keeps an old array for as long as a reader has it. Writers take
 * turns, and wait for theirs at a safepoint, since the one whose turn it is may allocate. */
#include "built_in.h"
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LEAST_ENTRIES = 16, ENTRIES_PER_POLL = 256 };
enum { TABLE, KEY, ENTRY, ARRAY, ROOTS };

typedef struct entries {
    lull_array_header array; /* The length is a power of two. */
    lull_slot slots[];
} entries;

/* An object or an immediate, or else bytes. */
typedef struct wanted {
    uint64_t hash;
    lull_ref key;
    const void *bytes;
    size_t length;
} wanted;

static bool matches(lull_mutator *m, lull_reference *entry, const wanted *what) {
    if (entry->word != what->hash) return false;
    if (what->key) return lull_reference_refers_to(m, entry, what->key);
    lull_ref string = lull_reference_get(m, entry);
    return string && lull_string_length(string) == what->length &&
           memcmp(lull_string_bytes(string), what->bytes, what->length) == 0;
}

static lull_reference *find(lull_mutator *m, lull_table_object *table, const wanted *what) {
    entries *all = table ? lull_load(m, &table->entries) : NULL;
    for (size_t at = what->hash; all; at++) {
        lull_reference *entry = lull_load(m, &all->slots[at & (all->array.length - 1)]);
        if (!entry || matches(m, entry, what)) return entry;
    }
    return NULL;
}

static bool is_in_use(lull_mutator *m, lull_ref entry) {
    return entry && !lull_reference_refers_to(m, entry, NULL);
}

/* Returns whether it took a null slot. */
static bool place(lull_mutator *m, entries *all, lull_reference *entry, bool replaces) {
    for (size_t at = entry->word;; at++) {
        lull_slot *slot = &all->slots[at & (all->array.length - 1)];
        lull_ref there = lull_load(m, slot);
        if (there && (!replaces || is_in_use(m, there))) continue;
        lull_store(m, all, slot, entry);
        return !there;
    }
}

static entries *entries_of(lull_mutator *m, const lull_root *roots) {
    return lull_load(m, &((lull_table_object *)lull_root_get(&roots[TABLE]))->entries);
}

/* Counts the entries in use, and copies them to roots[ARRAY] if that is set. */
static size_t gather(lull_mutator *m, lull_root *roots, size_t length) {
    size_t count = 0;
    for (size_t at = 0; at < length; at++) {
        if (at % ENTRIES_PER_POLL == 0) lull_poll(m);
        lull_ref entry = lull_load(m, &entries_of(m, roots)->slots[at]);
        if (!is_in_use(m, entry)) continue;
        count++;
        if (lull_root_get(&roots[ARRAY])) place(m, lull_root_get(&roots[ARRAY]), entry, false);
    }
    return count;
}

static bool make_room(lull_mutator *m, lull_root *roots) {
    const entries *old = entries_of(m, roots);
    size_t length = old ? old->array.length : 0;
    if (((lull_table_object *)lull_root_get(&roots[TABLE]))->used < length / 4 * 3) return true;
    size_t wanted_length = (size_t)2
                           << lull_log2(lull_max(2 * gather(m, roots, length), LEAST_ENTRIES / 2));
    lull_root_set(m, &roots[ARRAY],
                  lull_alloc_array(m, built_in(m, LULL_ENTRIES_TYPE), wanted_length));
    if (!lull_root_get(&roots[ARRAY])) return false;
    size_t used = gather(m, roots, length);
    lull_table_object *table = lull_root_get(&roots[TABLE]);
    table->used = used;
    lull_store(m, table, &table->entries, lull_root_get(&roots[ARRAY]));
    return true;
}

static bool add(lull_mutator *m, lull_root *roots, uint64_t hash, lull_ref entry) {
    if (!entry) return false;
    ((lull_reference *)entry)->word = hash;
    lull_root_set(m, &roots[ENTRY], entry);
    if (!make_room(m, roots)) return false;
    ((lull_table_object *)lull_root_get(&roots[TABLE]))->used +=
        place(m, entries_of(m, roots), lull_root_get(&roots[ENTRY]), true);
    return true;
}

/* A safepoint. */
static lull_lock *take_turn(lull_mutator *m, lull_ref table) {
    lull_lock *lock =
        &references_of(m)->table_locks[lull_identity_hash(m, table) % LULL_TABLE_LOCKS];
    if (lull_lock_try(lock)) return lock;
    lull_enter_blocking(m);
    lull_lock_take(lock);
    lull_leave_blocking(m);
    return lock;
}

lull_ref lull_weak_table_new(lull_mutator *m) {
    return lull_alloc(m, built_in(m, LULL_TABLE_TYPE));
}

static wanted by_identity(lull_mutator *m, lull_ref key) {
    uint64_t number = (uintptr_t)key;
    return (wanted){lull_is_object(key) ? lull_identity_hash(m, key) : lull_random(&number), key};
}

lull_ref lull_weak_table_get(lull_mutator *m, lull_ref table, lull_ref key) {
    wanted what = by_identity(m, key);
    lull_reference *entry = key ? find(m, table, &what) : NULL;
    return entry ? lull_reference_value(m, entry) : NULL;
}

bool lull_weak_table_put(lull_mutator *m, lull_ref table, lull_ref key, lull_ref value) {
    if (!key || !lull_has_type(table, built_in(m, LULL_TABLE_TYPE)))
        return lull_fail(&lull_thread_of(m)->error, LULL_INVALID,
                         "putting takes a weak table and a key that is not null");
    lull_root *roots = lull_frame_push(m, ROOTS);
    if (!roots) return false;
    lull_root_set(m, &roots[TABLE], table);
    lull_root_set(m, &roots[KEY], key);
    lull_root_set(m, &roots[ENTRY], value);
    lull_lock *turn = take_turn(m, table);
    wanted what = by_identity(m, lull_root_get(&roots[KEY]));
    lull_reference *entry = find(m, lull_root_get(&roots[TABLE]), &what);
    value = lull_root_get(&roots[ENTRY]);
    bool done = true;
    if (entry && value)
        lull_store(m, entry, &entry->value, value);
    else if (entry)
        lull_reference_clear(m, entry);
    else if (value)
        done = add(m, roots, what.hash, lull_ephemeron_new(m, what.key, NULL, value));
    lull_lock_drop(turn);
    lull_frame_pop(m, roots);
    return done;
}

static lull_ref find_string(lull_mutator *m, lull_ref table, const wanted *what) {
    lull_reference *entry = find(m, table, what);
    return entry ? lull_reference_get(m, entry) : NULL;
}

static lull_ref intern_in_turn(lull_mutator *m, lull_root *roots, const wanted *what) {
    lull_ref string = find_string(m, lull_root_get(&roots[TABLE]), what);
    if (string || !(string = lull_alloc_array(m, built_in(m, LULL_STRING_TYPE), what->length)))
        return string;
    memcpy((char *)lull_string_bytes(string), what->bytes, what->length);
    lull_root_set(m, &roots[KEY], string);
    return add(m, roots, what->hash, lull_reference_new(m, LULL_WEAK, string, NULL, NULL))
               ? lull_root_get(&roots[KEY])
               : NULL;
}

lull_ref lull_intern(lull_mutator *m, const void *bytes, size_t length) {
    lull_slot *global = lull_own_global(lull_heap_of(m), LULL_INTERNED_STRINGS);
    wanted what = {XXH3_64bits(bytes, length), NULL, length ? bytes : "", length};
    lull_ref table = lull_load(m, global), string = find_string(m, table, &what);
    if (string) return string;
    if (!table) {
        lull_ref fresh = lull_weak_table_new(m);
        if (!fresh) return NULL;
        if (lull_compare_and_swap(m, NULL, global, &table, fresh)) table = fresh;
    }
    lull_root *roots = lull_frame_push(m, ROOTS);
    if (!roots) return NULL;
    lull_root_set(m, &roots[TABLE], table);
    lull_lock *turn = take_turn(m, table);
    string = intern_in_turn(m, roots, &what);
    lull_lock_drop(turn);
    lull_frame_pop(m, roots);
    return string;
}
