/* The weak table and the interned strings: open addressing over an array of references.
 *
 * A reader takes no lock. The collector puts a tombstone, an immediate, in place of an entry that
 * it clears. That stays until a writer replaces or purges it, and the collector keeps an old array
 * for as long as a reader has it. Writers take turns, and wait for theirs at a safepoint, since the
 * one whose turn it is may poll. It must not allocate: that may wait for a finalizer that wants a
 * turn. */
#include "library/built_in.h"
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LEAST_ENTRIES = 16, ENTRIES_PER_POLL = 256, MOST_OVERSIZED = 16 };
enum { TABLE, KEY, ENTRY, ARRAY, ROOTS };

typedef lull_table_entries entries;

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
        if (!entry || (lull_is_object(entry) && matches(m, entry, what))) return entry;
    }
    return NULL;
}

static bool is_in_use(lull_mutator *m, lull_ref entry) {
    return lull_is_object(entry) && !lull_reference_refers_to(m, entry, NULL);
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

static lull_table_object *table_of(const lull_root *roots) { return lull_root_get(&roots[TABLE]); }

static entries *entries_of(lull_mutator *m, const lull_root *roots) {
    return lull_load(m, &table_of(roots)->entries);
}

static size_t length_of(const entries *all) { return all ? all->array.length : 0; }

/* A safepoint. */
static lull_reference *entry_at(lull_mutator *m, const lull_root *roots, size_t at) {
    if (at % ENTRIES_PER_POLL == 0) lull_poll(m);
    return lull_load(m, &entries_of(m, roots)->slots[at]);
}

typedef struct tally {
    size_t in_use, not_null;
} tally;

/* Drops each cleared entry that no search for one in use goes past, so no reader is misled. It
 * goes backwards from a null slot. */
static tally purge(lull_mutator *m, const lull_root *roots, size_t length) {
    tally found = {0};
    LULL_SET(table_of(roots)->buried, 0);
    size_t at = 0, in_the_way = 0;
    while (at < length && entry_at(m, roots, at)) at++;
    for (size_t left = length; left; left--, in_the_way = lull_minus(in_the_way, 1)) {
        at = (at - 1) & (length - 1);
        lull_reference *entry = entry_at(m, roots, at);
        if (is_in_use(m, entry)) {
            found.in_use++;
            in_the_way = lull_max(in_the_way, ((at - entry->word) & (length - 1)) + 1);
        }
        entries *all = entries_of(m, roots);
        if (entry && !in_the_way) lull_store(m, all, &all->slots[at], NULL);
        found.not_null += entry && in_the_way;
    }
    return found;
}

static void move_to_new_array(lull_mutator *m, const lull_root *roots, size_t length) {
    size_t used = 0;
    for (size_t at = 0; at < length; at++) {
        lull_reference *entry = entry_at(m, roots, at);
        if (is_in_use(m, entry)) used += place(m, lull_root_get(&roots[ARRAY]), entry, false);
    }
    table_of(roots)->used = used;
    lull_store(m, table_of(roots), &table_of(roots)->entries, lull_root_get(&roots[ARRAY]));
}

static size_t length_for(size_t in_use) {
    return (size_t)2 << lull_log2(lull_max(2 * in_use, LEAST_ENTRIES / 2));
}

/* Returns 0, or the length of the array that it needs in roots[ARRAY]. One writer is sent for that
 * early, and the others go on meanwhile, so that they do not each allocate one. */
static size_t make_room(lull_mutator *m, const lull_root *roots, bool was_sent) {
    size_t length = length_of(entries_of(m, roots)), early = length / 4 * 3, late = length / 8 * 7;
    size_t spare = length_of(lull_root_get(&roots[ARRAY]));
    if (table_of(roots)->used == early)
        table_of(roots)->used++;
    else if (table_of(roots)->used < (was_sent ? early : late))
        return 0;
    tally found = purge(m, roots, length);
    size_t needed = length_for(found.in_use);
    bool is_fit = found.not_null < length / 8 * 5 && needed > length / MOST_OVERSIZED;
    bool must_do = was_sent && !spare && found.not_null < late;
    if (is_fit || must_do)
        table_of(roots)->used = found.not_null;
    else if (spare >= needed)
        move_to_new_array(m, roots, length);
    else
        return needed;
    return 0;
}

/* A safepoint. */
static lull_lock *take_turn(lull_mutator *m, lull_ref table) {
    lull_lock *lock =
        &references_of(m)->table_locks[lull_identity_hash(m, table) % LULL_TABLE_LOCKS].lock;
    if (lull_lock_try(lock)) return lock;
    lull_enter_blocking(m);
    lull_lock_take(lock);
    lull_leave_blocking(m);
    return lock;
}

static lull_reference *find_rooted(lull_mutator *m, const lull_root *roots, wanted what) {
    if (what.key) what.key = lull_root_get(&roots[KEY]);
    return find(m, lull_root_get(&roots[TABLE]), &what);
}

static lull_ref new_array(lull_mutator *m, size_t length) {
    return lull_alloc_array(m, built_in(m, LULL_ENTRIES_TYPE), length);
}

/* Nobody is told if it fails: the collections on the way may have cleared enough entries. */
static lull_ref try_new_array(lull_mutator *m, size_t length) {
    lull_thread *thread = lull_thread_of(m);
    lull_error error = thread->error;
    bool was_handling = thread->handling_shortage;
    thread->handling_shortage = true;
    lull_ref array = new_array(m, length);
    thread->handling_shortage = was_handling;
    thread->error = error;
    return array;
}

/* Returns the length that it would better have, or 0 if that is settled. */
static size_t shrink_in_turn(lull_mutator *m, const lull_root *roots) {
    size_t length = length_of(entries_of(m, roots));
    tally found = purge(m, roots, length);
    table_of(roots)->used = found.not_null;
    size_t needed = length_for(found.in_use);
    if (!found.in_use)
        lull_store(m, table_of(roots), &table_of(roots)->entries, NULL);
    else if (needed < length && length_of(lull_root_get(&roots[ARRAY])) >= needed)
        move_to_new_array(m, roots, length);
    else if (needed < length)
        return needed;
    return 0;
}

static void shrink(lull_mutator *m, lull_root *roots) {
    lull_root_set(m, &roots[ARRAY], NULL);
    for (size_t needed = 1; needed;) {
        lull_lock *turn = take_turn(m, table_of(roots));
        needed = shrink_in_turn(m, roots);
        lull_lock_drop(turn);
        lull_root_set(m, &roots[ARRAY], needed ? try_new_array(m, needed) : NULL);
        if (!lull_root_get(&roots[ARRAY])) return;
    }
}

static void shrink_sparse_tables(lull_mutator *m) {
    lull_slot *first = lull_own_global(lull_heap_of(m), LULL_SPARSE_TABLES);
    lull_root *roots = lull_frame_push(m, ROOTS);
    if (!roots) return;
    for (lull_ref taken; lull_is_object(taken = lull_load(m, first));) {
        lull_table_object *table = taken;
        if (!lull_compare_and_swap(m, NULL, first, &taken, lull_load(m, &table->next))) continue;
        lull_store(m, table, &table->next, NULL);
        lull_root_set(m, &roots[TABLE], table);
        shrink(m, roots);
    }
    lull_frame_pop(m, roots);
}

/* Returns `fresh`, or the entry that another thread has added first, or NULL. */
static lull_reference *add(lull_mutator *m, lull_root *roots, wanted what, lull_reference *fresh) {
    if (!fresh) return NULL;
    fresh->word = what.hash;
    lull_init(m, fresh, &fresh->queue, table_of(roots));
    lull_root_set(m, &roots[ENTRY], fresh);
    for (bool was_sent = false;; was_sent = true) {
        lull_lock *turn = take_turn(m, lull_root_get(&roots[TABLE]));
        lull_reference *entry = find_rooted(m, roots, what);
        size_t needed = entry ? 0 : make_room(m, roots, was_sent);
        if (!entry && !needed) {
            entry = lull_root_get(&roots[ENTRY]);
            table_of(roots)->used += place(m, entries_of(m, roots), entry, true);
        }
        lull_lock_drop(turn);
        if (entry) return entry;
        lull_ref array = was_sent ? new_array(m, needed) : try_new_array(m, needed);
        if (!array && was_sent) return NULL;
        lull_root_set(m, &roots[ARRAY], array);
    }
}

static void replace_value(lull_mutator *m, lull_root *roots, wanted what, lull_ref value) {
    lull_root_set(m, &roots[ENTRY], value);
    lull_lock *turn = take_turn(m, lull_root_get(&roots[TABLE]));
    lull_reference *entry = find_rooted(m, roots, what);
    if (entry && value)
        lull_store(m, entry, &entry->value, lull_root_get(&roots[ENTRY]));
    else if (entry)
        lull_reference_clear(m, entry);
    lull_lock_drop(turn);
}

lull_ref lull_weak_table_new(lull_mutator *m) {
    LULL_SET(references_of(m)->shrink_tables, shrink_sparse_tables);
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
    wanted what = by_identity(m, key);
    bool done = true;
    /* If another thread adds or removes the key meanwhile, this put counts as the earlier one. */
    if (find(m, table, &what))
        replace_value(m, roots, what, value);
    else if (value)
        done = add(m, roots, what, lull_ephemeron_new(m, key, NULL, value));
    lull_frame_pop(m, roots);
    return done;
}

static lull_ref string_in(lull_mutator *m, lull_reference *entry) {
    return entry ? lull_reference_get(m, entry) : NULL;
}

static lull_ref add_string(lull_mutator *m, lull_root *roots, wanted what) {
    lull_ref string = lull_alloc_array(m, built_in(m, LULL_STRING_TYPE), what.length);
    if (!string) return NULL;
    memcpy((char *)lull_string_bytes(string), what.bytes, what.length);
    lull_root_set(m, &roots[KEY], string);
    return string_in(m, add(m, roots, what, lull_reference_new(m, LULL_WEAK, string, NULL, NULL)));
}

lull_ref lull_intern(lull_mutator *m, const void *bytes, size_t length) {
    lull_slot *global = lull_own_global(lull_heap_of(m), LULL_INTERNED_STRINGS);
    wanted what = {XXH3_64bits(bytes, length), NULL, length ? bytes : "", length};
    lull_ref table = lull_load(m, global), string = string_in(m, find(m, table, &what));
    if (string) return string;
    if (!table) {
        lull_ref fresh = lull_weak_table_new(m);
        if (!fresh) return NULL;
        if (lull_compare_and_swap(m, NULL, global, &table, fresh)) table = fresh;
    }
    lull_root *roots = lull_frame_push(m, ROOTS);
    if (!roots) return NULL;
    lull_root_set(m, &roots[TABLE], table);
    string = add_string(m, roots, what);
    lull_frame_pop(m, roots);
    return string;
}
