/* Weak vectors. As with the default model's references, the check takes the collector's word for a
 * death: once a key is seen cleared, to meet its object again is a failure.
 *
 * A marking that has no pause may end between any two calls here, unless `closing` says otherwise
 * before the first. */
#include "runtime.h"
#include <lull/weak_vectors.h>

enum { VALUE = KEYS };

void begin_watching(const client *self) {
    for (size_t i = 0; i < VECTORS; i++)
        self->model->extras->vectors[i].global = needed(self, lull_globals_new(self->m, 1));
}

/* From here on, a function that is given a watched vector needs its lock. */
static lull_ref vector_in(const client *self, const watched_vector *at) {
    return object_at(lull_load(self->m, at->global));
}

static lull_slot *part_of(const client *self, const watched_vector *at, uint32_t part) {
    lull_weak_vector parts = lull_weak_vector_of(vector_in(self, at));
    return part == VALUE ? parts.value : parts.keys.first + (size_t)part * at->spacing;
}

static shadow_ref *shadow_of(watched_vector *at, uint32_t part) {
    return part == VALUE ? &at->value : &at->keys[part];
}

static bool is_set(const client *self, const watched_vector *at, uint32_t part) {
    return lull_weak_peek(self->m, vector_in(self, at), part_of(self, at, part));
}

static bool marking_may_end(const client *self) {
    return LULL_ACQUIRE(self->model->heap->references->closing) == LULL_CLOSING;
}

/* Returns whether any key has died since the last look. */
static bool note_deaths(const client *self, watched_vector *at) {
    bool any = false;
    for (uint32_t i = 0; i < at->key_count; i++) {
        shadow_ref key = at->keys[i];
        bool has_ended = id_in(key) && LULL_ACQUIRE(record_of(self, key)->lives_ended);
        if (is_set(self, at, i)) {
            if (!key || has_ended)
                fail(self, key, 0, "not cleared together: a key is set, and should be empty");
        } else if (key) {
            if (!id_in(key)) fail(self, 0, 0, "lost or changed: a key that is an immediate");
            end_life(self, key, SECOND_LIFE, "saw a cleared key of");
            at->keys[i] = 0;
            any = true;
        }
    }
    return any;
}

/* Brings the model up to date. `replaced` is a key that may have died as it was overwritten. */
static void reconcile(const client *self, watched_vector *at, shadow_ref replaced) {
    if (!at->spacing) return;
    bool has_lost_value = at->value && !is_set(self, at, VALUE);
    if (note_deaths(self, at)) {
        if (is_set(self, at, VALUE))
            fail(self, at->value, 0, "not cleared together: a value has outlived its key");
        at->value = 0;
    } else if (has_lost_value) {
        if (!id_in(replaced))
            fail(self, at->value, 0, "lost or changed: %s is cleared, but its keys are alive",
                 describe_word(at->value).text);
        end_life(self, replaced, SECOND_LIFE, "saw a value cleared with its key");
        at->value = 0;
    }
}

static value read_part(const client *self, watched_vector *at, uint32_t part) {
    if (!at->spacing) return (value){0};
    lull_ref found = lull_weak_get(self->m, vector_in(self, at), part_of(self, at, part));
    if (!found) reconcile(self, at, 0);
    shadow_ref expected = *shadow_of(at, part);
    if (id_in(expected)) note(self, "got from a weak vector", (value){0}, NO_SLOT, expected);
    return expect(self, found, expected, part == VALUE ? "a weak vector's value" : "a weak key");
}

static void write_part(const client *self, watched_vector *at, uint32_t part, value content) {
    if (!at->spacing) return;
    bool may_end = marking_may_end(self);
    reconcile(self, at, 0);
    shadow_ref before = *shadow_of(at, part);
    note(self, part == VALUE ? "set a weak vector's value to" : "set a key to", (value){0}, NO_SLOT,
         content.word);
    lull_weak_set(self->m, vector_in(self, at), part_of(self, at, part), content.ref);
    *shadow_of(at, part) = content.word;
    /* A key that died just before the store has not taken the new value with it. */
    if (may_end && part == VALUE && note_deaths(self, at) && !is_set(self, at, VALUE))
        at->value = 0;
    reconcile(self, at, may_end && part != VALUE ? before : 0);
}

static watched_vector *lock_any(player *self) {
    watched_vector *at = &self->me.model->extras->vectors[roll(self, VECTORS)];
    lull_lock_take(&at->lock);
    return at;
}

static uint32_t pick_part(player *self, const watched_vector *at) {
    uint32_t part = roll(self, at->key_count + 1);
    return part == at->key_count ? VALUE : part;
}

static value read_any(player *self) {
    watched_vector *at = lock_any(self);
    value found = read_part(&self->me, at, pick_part(self, at));
    lull_lock_drop(&at->lock);
    return found;
}

/* Taking one from a vector makes chains. */
static value pick_existing(player *self) {
    switch (roll(self, 4)) {
    case 0: return take_any(self);
    case 1: return read_any(self);
    default: return pick_value(self);
    }
}

value pick_subject(player *self) {
    if (roll(self, 3)) return pick_existing(self);
    value fresh = create(&self->me, NODE, 0);
    return may_link(self, fresh) ? fresh : (value){0};
}

/* A few are large, and longer than one step of clearing. */
void make_vector(player *self) {
    const client *me = &self->me;
    uint32_t key_count = roll(self, KEYS + 1), spacing = roll(self, 60) ? 1 : 1 + roll(self, 900);
    kept_value parts[KEYS + 1];
    for (uint32_t i = 0; i <= key_count; i++) parts[i] = keep(self, pick_subject(self));
    lull_layout layout = {3 + key_count * spacing, .elements = 1, .is_weak = true};
    object *fresh = allocate_layout(me, layout);
    if (fresh || !lull_is_large(&me->model->heap->blocks, lull_bytes_of(layout, NULL))) {
        watched_vector *at = lock_any(self);
        reconcile(me, at, 0);
        lull_store(me->m, NULL, at->global, reference_to(needed(me, fresh)));
        at->key_count = key_count;
        at->spacing = spacing;
        for (uint32_t part = 0; part <= VALUE; part++) *shadow_of(at, part) = 0;
        for (uint32_t i = 0; i <= key_count; i++)
            write_part(me, at, i == key_count ? VALUE : i, read_kept(self, parts[i]));
        lull_lock_drop(&at->lock);
    }
    release_kept(self, parts[0]);
}

void put_in_a_vector(player *self, value content) {
    watched_vector *at = lock_any(self);
    write_part(&self->me, at, pick_part(self, at), content);
    lull_lock_drop(&at->lock);
}

void write_vector(player *self) { put_in_a_vector(self, pick_subject(self)); }

void read_vectors(player *self) {
    for (int i = 0; i < 4; i++) {
        watched_vector *at = lock_any(self);
        reconcile(&self->me, at, 0);
        lull_lock_drop(&at->lock);
    }
    value found = read_any(self);
    if (found.ref) put_anywhere(self, found);
}

void check_extras(const client *self) {
    watched_vector *all = self->model->extras->vectors;
    for (watched_vector *at = all; at < all + VECTORS; at++) {
        for (uint32_t i = 0; i < at->key_count; i++) read_part(self, at, i);
        read_part(self, at, VALUE);
    }
}

static shadow_ref first_mortal_key(const watched_vector *at) {
    for (uint32_t i = 0; i < at->key_count; i++)
        if (id_in(at->keys[i])) return at->keys[i];
    return 0;
}

void drop_unkeyed_values(const client *self) {
    watched_vector *all = self->model->extras->vectors;
    for (watched_vector *at = all; at < all + VECTORS; at++)
        if (!first_mortal_key(at)) write_part(self, at, VALUE, (value){0});
}

void check_vectors_cleared(const client *self) {
    watched_vector *all = self->model->extras->vectors;
    for (watched_vector *at = all; at < all + VECTORS; at++) {
        reconcile(self, at, 0);
        if (first_mortal_key(at))
            fail(self, first_mortal_key(at), 0, "not cleared: %s is unreachable, and still a key",
                 describe_word(first_mortal_key(at)).text);
    }
}
