/* The weak table and the interned strings. */
#include "extras.h"
#include <stdio.h>
#include <string.h>

value read_table(const client *self, value key) {
    lull_ref table = lull_load(self->m, extras_of(self)->weak_table);
    return expect_in(self, lull_weak_table_get(self->m, table, key.ref),
                     record_of(self, key.word)->tabled, "the weak table's entry", key.word);
}

/* Putting is a safepoint, over which no record may stay locked. So each key has one user. */
void use_weak_table(player *self) {
    const client *me = &self->me;
    value key =
        roll(self, 2) ? read_held(self, &self->handles[roll(self, HANDLES)]) : pick_value(self);
    if (!id_in(key.word)) return;
    record *truth = record_of(me, key.word);
    uint32_t user = 0;
    if (!LULL_CAS(truth->table_user, user, me->number) && user != me->number) return;
    value found = read_table(me, key);
    if (found.ref) put_anywhere(self, found);

    value content = found.ref && roll(self, 2) ? (value){0} : take_any(self);
    note(me, "put in the weak table", key, 0, content.word);
    truth->tabled = content.word;
    if (!lull_weak_table_put(me->m, lull_load(me->m, extras_of(me)->weak_table), key.ref,
                             content.ref))
        needed(me, NULL);
}

static lull_ref intern_number(const client *self, uint32_t number) {
    char text[24];
    size_t length = (size_t)snprintf(text, sizeof text, "string %u", number);
    lull_ref string = needed(self, lull_intern(self->m, text, length));
    if (lull_string_length(string) != length || strcmp(lull_string_bytes(string), text) != 0)
        fail(self, 0, 0, "lost or changed: the interned '%s', at %p", text, string);
    return string;
}

/* A global holds each string for some of the time. */
void intern(player *self) {
    lull_mutator *m = self->me.m;
    uint32_t number = roll(self, STRINGS);
    lull_ref string = intern_number(&self->me, number);
    lull_slot *global = &extras_of(&self->me)->strings[number];
    lull_ref known = lull_load(m, global);
    if (known && known != string)
        fail(&self->me, 0, 0, "lost or changed: the interned 'string %u' is at %p and at %p",
             number, known, string);
    lull_store(m, NULL, global, roll(self, 2) ? string : NULL);
}

lull_ref watch_a_string(const client *self) {
    return needed(self, lull_reference_new(self->m, LULL_WEAK, intern_number(self, 0), NULL, NULL));
}
