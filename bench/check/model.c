#include "dialect.h"
#include "tool/tool.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(const client *self, shadow_ref about, shadow_ref also_about, const char *format, ...) {
    lull_error error = {LULL_CORRUPT};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    journal_fail(self->model->log, id_in(about), id_in(also_about), &error);
}

void *needed(const client *self, void *result) {
    if (!result) fail(self, 0, 0, "a call failed: %s", lull_last_error(self->m)->message);
    return result;
}

void note(const client *self, const char *action, value holder, uint32_t slot, shadow_ref what) {
    journal_add(self->model->log,
                (journal_entry){action, self->number, id_in(holder.word), slot, what,
                                lull_stats_read(self->model->heap).collections});
}

static uint32_t new_record(model *shadow, shape form, uint32_t slots) {
    uint32_t id = LULL_ADD(shadow->record_count, 1);
    shadow->records[id] =
        (record){.shape = form,
                 .slot_count = slots,
                 .slots = slots ? must_have(calloc(slots, sizeof(shadow_ref))) : NULL};
    return id;
}

void model_init(const client *self, size_t max_objects) {
    model *shadow = self->model;
    shadow->records = must_have(calloc(max_objects + 2, sizeof(record)));
    LULL_SET(shadow->record_count, GLOBALS_ID);
    shadow->globals = needed(self, lull_globals_new(self->m, GLOBALS));
    new_record(shadow, VECTOR, GLOBALS);
}

value the_globals(void) { return (value){NULL, word_for(GLOBALS_ID)}; }

uint32_t slot_count(const client *self, value holder) {
    return record_of(self, holder.word)->slot_count;
}

bool is_null_at(const client *self, value holder, uint32_t slot) {
    return !LULL_GET(record_of(self, holder.word)->slots[slot]);
}

static lull_slot *place_of(const client *self, value holder, uint32_t slot) {
    if (!holder.ref) return &self->model->globals[slot];
    return slot_in(object_at(holder.ref), record_of(self, holder.word)->shape, slot);
}

static bool in_heap(const model *shadow, const void *address) {
    const lull_blocks *blocks = &shadow->heap->blocks;
    return (uintptr_t)address - (uintptr_t)blocks->base <=
               lull_range_bytes(blocks) - sizeof(object) &&
           (uintptr_t)address % 8 == 0;
}

__attribute__((no_sanitize("address", "thread"))) uint32_t id_at(const model *shadow,
                                                                 const void *address) {
    uint64_t id = in_heap(shadow, address) ? ((const object *)address)->id : 0;
    return id > GLOBALS_ID && id < LULL_GET(shadow->record_count) ? (uint32_t)id : 0;
}

static uint8_t byte_of(uint64_t id, size_t index) { return (uint8_t)(id * 31 + index * 7 + 1); }

static const char *damage_to(const client *self, const object *found, shadow_ref expected) {
    const record *truth = record_of(self, expected);
    if (LULL_GET(truth->lives_ended) > LULL_GET(truth->life))
        return "it is reachable, but has been finalized or a reference to it cleared";
    if (truth->loader && LULL_GET(record_of(self, truth->loader)->unloadings))
        return "it is reachable, but its type has been unloaded";
    if (!in_heap(self->model, found)) return "no object is there";
    if (id_at(self->model, found) != id_in(expected)) return "its memory has been freed or reused";
    uint64_t header = lull_header_of((lull_ref)found);
    if (header & LULL_HEADER_FORWARDED) return "it has been copied, and this is the stale original";
    if (lasting_bits(header) != truth->lasting_header) return "its header has been overwritten";
    if (found->length_or_decoy != truth->length_or_decoy)
        return "a field that is no slot has changed";
    for (size_t i = 0; truth->shape == BLOB && i < truth->length_or_decoy; i++)
        if (((const uint8_t *)found->slots)[i] != byte_of(found->id, i))
            return "its bytes have changed";
    return NULL;
}

value expect_in(const client *self, lull_ref ref, shadow_ref expected, const char *where,
                shadow_ref holder) {
    lull_ref plain = expected & 1 ? lull_immediate((intptr_t)(expected >> 1)) : NULL;
    const char *damage = ref == plain ? NULL : "it does not";
    if (id_in(expected)) damage = damage_to(self, object_at(ref), expected);
    if (damage)
        fail(self, expected, holder, "lost or changed: %s%s%s should hold %s, and holds %p: %s",
             where, holder ? " of " : "", holder ? describe_word(holder).text : "",
             describe_word(expected).text, ref, damage);
    return (value){ref, expected};
}

value expect(const client *self, lull_ref ref, shadow_ref expected, const char *where) {
    return expect_in(self, ref, expected, where, 0);
}

value enrol_object(const client *self, object *fresh, shape form, uint32_t length) {
    size_t bytes = bytes_for(self, form, length);
    for (size_t i = offsetof(object, id); i < bytes; i++)
        if (((const uint8_t *)fresh)[i])
            fail(self, 0, 0, "a new object at %p is not zeroed", (void *)fresh);

    uint32_t slots = form == VECTOR ? length : NODE_SLOTS;
    uint32_t id = new_record(self->model, form, form == BLOB ? 0 : slots);
    fresh->id = id;
    if (form < VECTOR) fresh->length_or_decoy = (uintptr_t)reference_to(fresh);
    self->model->records[id].length_or_decoy = fresh->length_or_decoy;
    self->model->records[id].lasting_header = lasting_bits(lull_header_of(fresh));
    for (size_t i = 0; form == BLOB && i < length; i++)
        ((uint8_t *)fresh->slots)[i] = byte_of(id, i);
    static const char *const actions[] = {"allocated node", "allocated wide", "allocated vector",
                                          "allocated blob"};
    note(self, actions[form], (value){0}, NO_SLOT, word_for(id));
    return (value){reference_to(fresh), word_for(id)};
}

value create(const client *self, shape form, uint32_t length) {
    object *fresh = allocate(self, form, length);
    if (!fresh && lull_is_large(&self->model->heap->blocks, bytes_for(self, form, length)))
        return (value){0};
    return enrol_object(self, needed(self, fresh), form, length);
}

void end_life(const client *self, shadow_ref subject, uint32_t life, const char *evidence) {
    record *truth = record_of(self, subject);
    note(self, evidence, (value){0}, NO_SLOT, subject);
    for (uint32_t ended = LULL_GET(truth->lives_ended);
         ended <= life && !LULL_CAS(truth->lives_ended, ended, life + 1);) {
    }
}

value read_slot(const client *self, value holder, uint32_t slot, bool weakly) {
    record *truth = record_of(self, holder.word);
    lull_slot *place = place_of(self, holder, slot);
    lull_lock_take(&truth->lock);
    shadow_ref expected = truth->slots[slot];
    if (id_in(expected)) note(self, weakly ? "weakly loaded" : "loaded", holder, slot, expected);
    lull_ref ref = weakly ? lull_load_weak(self->m, place) : lull_load(self->m, place);
    lull_lock_drop(&truth->lock);
    return expect_in(self, ref, expected, "a slot", holder.word);
}

/* The first attempt expects what cannot be there, which is how a lock-free program finds out. */
static void swap(const client *self, value holder, lull_slot *place, shadow_ref before,
                 value content, bool for_real) {
    lull_ref found = lull_immediate(-1);
    if (lull_compare_and_swap(self->m, holder.ref, place, &found, content.ref))
        fail(self, holder.word, 0, "a compare-and-swap succeeded against the wrong value");
    expect_in(self, found, before, "the result of a compare-and-swap on a slot", holder.word);
    if (for_real && !lull_compare_and_swap(self->m, holder.ref, place, &found, content.ref))
        fail(self, holder.word, before, "a compare-and-swap failed against the right value");
}

static void overwrite(const client *self, value holder, uint32_t slot, shadow_ref content,
                      const char *action) {
    shadow_ref *shadow = &record_of(self, holder.word)->slots[slot];
    if (id_in(*shadow)) note(self, "overwrote", holder, slot, *shadow);
    note(self, action, holder, slot, content);
    LULL_SET(*shadow, content);
}

void write_slot(const client *self, value holder, uint32_t slot, value content, route how) {
    static const char *const actions[] = {"stored", "initialised with", "swapped in"};
    record *truth = record_of(self, holder.word);
    lull_slot *place = place_of(self, holder, slot);
    lull_lock_take(&truth->lock);
    shadow_ref before = truth->slots[slot];
    if (how != BY_FAILED_SWAP) overwrite(self, holder, slot, content.word, actions[how]);
    if (how == BY_STORE)
        lull_store(self->m, holder.ref, place, content.ref);
    else if (how == BY_INIT)
        initialise(self, holder.ref, place, content.ref);
    else
        swap(self, holder, place, before, content, how == BY_SWAP);
    lull_lock_drop(&truth->lock);
}

static bool has_adjacent_slots(const client *self, value holder) {
    return place_of(self, holder, 1) == place_of(self, holder, 0) + 1;
}

static void copy_in_heap(const client *self, value to, uint32_t to_slot, value from,
                         uint32_t from_slot, uint32_t count) {
    if (has_adjacent_slots(self, to) && has_adjacent_slots(self, from)) {
        lull_copy(self->m, to.ref, place_of(self, to, to_slot), place_of(self, from, from_slot),
                  count);
        return;
    }
    for (uint32_t done = 0; done < count; done++) {
        uint32_t i = to_slot < from_slot ? done : count - 1 - done;
        lull_copy(self->m, to.ref, place_of(self, to, to_slot + i),
                  place_of(self, from, from_slot + i), 1);
    }
}

void copy_slots(const client *self, value to, uint32_t to_slot, value from, uint32_t from_slot,
                uint32_t count) {
    record *first = record_of(self, lull_min(to.word, from.word));
    record *second = record_of(self, lull_max(to.word, from.word));
    shadow_ref *copied = must_allocate(count * sizeof *copied);
    lull_lock_take(&first->lock);
    if (second != first) lull_lock_take(&second->lock);
    memcpy(copied, &record_of(self, from.word)->slots[from_slot], count * sizeof *copied);
    for (uint32_t i = 0; i < count; i++) overwrite(self, to, to_slot + i, copied[i], "copied in");
    copy_in_heap(self, to, to_slot, from, from_slot, count);
    if (second != first) lull_lock_drop(&second->lock);
    lull_lock_drop(&first->lock);
    free(copied);
}

void check_hash(const client *self, value subject) {
    uint32_t hash = identity_hash(self, subject.ref), known = 0;
    if (LULL_CAS(record_of(self, subject.word)->hash, known, hash))
        note(self, "first hashed", (value){0}, NO_SLOT, subject.word);
    else if (known != hash)
        fail(self, subject.word, 0, "changed hash: %s had %08" PRIx32 ", and now has %08" PRIx32,
             describe_word(subject.word).text, known, hash);
}

void audit(const client *self) {
    value *pending = must_allocate(self->model->record_count * sizeof *pending);
    size_t count = 0;
    for (pending[count++] = the_globals(); count;) {
        value holder = pending[--count];
        uint32_t slots = slot_count(self, holder);
        bool is_key = record_of(self, holder.word)->table_user;
        for (uint32_t slot = 0; slot < slots + is_key; slot++) {
            value found =
                slot < slots ? read_slot(self, holder, slot, false) : read_table(self, holder);
            if (!id_in(found.word)) continue;
            record *truth = record_of(self, found.word);
            if (truth->hash) check_hash(self, found);
            if (!truth->audited_at) pending[count++] = found;
            if (truth->audited_at && truth->audited_at != found.ref)
                fail(self, found.word, holder.word, "%s is now two objects",
                     describe_word(found.word).text);
            truth->audited_at = found.ref;
        }
    }
    for (uint32_t id = 0; id < self->model->record_count; id++)
        self->model->records[id].audited_at = NULL;
    free(pending);
}
