/* Soft, weak and phantom references and ephemerons, to any object of the graph.
 *
 * The model does not work out what is reachable while threads change it. It takes the collector's
 * word: a cleared reference ends its referent's life, and to meet that object again is a failure.
 * No safepoint comes between reading a reference and judging it, so no marking ends there, unless
 * it has no pause and has had this thread's last handshake. */
#include "extras.h"
#include <lull/kit/detail/references.h>

enum { EPHEMERON = LULL_PHANTOM + 1, KINDS };

void begin_watching(const client *self) {
    for (size_t i = 0; i < WATCHES; i++)
        extras_of(self)->watches[i].global = needed(self, lull_globals_new(self->m, 1));
    extras_of(self)->loaders = needed(self, lull_globals_new(self->m, LOADERS));
    extras_of(self)->strings = needed(self, lull_globals_new(self->m, STRINGS));
    extras_of(self)->queue = needed(self, lull_globals_new(self->m, 1));
    lull_store(self->m, NULL, extras_of(self)->queue,
               needed(self, lull_reference_queue_new(self->m)));
}

static _Noreturn void complain(const client *self, const watch *at, const char *verdict,
                               const char *reason) {
    static const char *const names[KINDS] = {[LULL_SOFT] = "a soft reference",
                                             [LULL_WEAK] = "a weak reference",
                                             [LULL_PHANTOM] = "a phantom reference",
                                             [EPHEMERON] = "an ephemeron"};
    fail(self, at->referent, 0, "%s: %s to %s %s", verdict, names[at->kind],
         describe_word(at->referent).text, reason);
}

static bool marking_may_end(const client *self) {
    return LULL_ACQUIRE(self->model->heap->references->closing) == LULL_CLOSING;
}

/* These two need the watch's lock, and a reference in it. */
static bool is_cleared(const client *self, const watch *at) {
    const record *truth = record_of(self, at->referent);
    bool phantom = at->kind == LULL_PHANTOM, ended = LULL_ACQUIRE(truth->lives_ended) > at->life;
    if (!lull_reference_refers_to(self->m, lull_load(self->m, at->global), NULL)) {
        if (at->cleared_by_program) complain(self, at, "not cleared", "is set again");
        if (!phantom && ended)
            complain(self, at, "not cleared together",
                     "is still set, after its finalizer ran or another was cleared");
        return false;
    }
    if (at->cleared_by_program) return true;
    if (phantom && truth->has_finalizer && LULL_GET(truth->life) == FIRST_LIFE)
        complain(self, at, "out of order", "was cleared before the finalizer ran");
    end_life(self, at->referent, phantom ? SECOND_LIFE : at->life, "saw a cleared reference to");
    return true;
}

/* Reading one of the two does not keep the other alive. */
static value read_watch(const client *self, const watch *at, bool referent) {
    lull_ref reference = lull_load(self->m, at->global);
    bool may_end = marking_may_end(self), cleared = is_cleared(self, at);
    lull_ref found = (referent ? lull_reference_get : lull_reference_value)(self->m, reference);
    if (may_end && !found) cleared = is_cleared(self, at);
    if (!referent)
        return expect(self, found, cleared && at->kind == EPHEMERON ? 0 : at->value,
                      "a reference's value");
    shadow_ref expected = cleared || at->kind == LULL_PHANTOM ? 0 : at->referent;
    if (expected) note(self, "got from a reference", (value){0}, NO_SLOT, expected);
    return expect(self, found, expected, "a reference");
}

static watch *pick_watch(player *self) {
    return &extras_of(&self->me)->watches[roll(self, WATCHES)];
}

/* A referent, or an ephemeron's value. Other values stay out of the graph, so that in the end no
 * reference holds any of it. */
static value read_any(player *self) {
    watch *at = pick_watch(self);
    bool referent = roll(self, 3);
    lull_lock_take(&at->lock);
    value found = at->referent ? read_watch(&self->me, at, referent) : (value){0};
    if (!referent && at->kind != EPHEMERON) found = (value){0};
    lull_lock_drop(&at->lock);
    return found;
}

void read_references(player *self) {
    for (int i = 0; i < 4; i++) {
        watch *at = pick_watch(self);
        lull_lock_take(&at->lock);
        if (at->referent) is_cleared(&self->me, at);
        lull_lock_drop(&at->lock);
    }
    value found = read_any(self);
    if (found.ref) put_anywhere(self, found);
}

/* Mostly an object that nothing else holds. Taking one from a reference makes chains. */
static value pick_subject(player *self) {
    switch (roll(self, 6)) {
    case 0: return take_any(self);
    case 1: return read_any(self);
    case 2:
    case 3: return pick_value(self);
    default: {
        value fresh = create(&self->me, NODE, 0);
        return may_link(self, fresh) ? fresh : (value){0};
    }
    }
}

static void make_reference(player *self, kept_value subject) {
    lull_mutator *m = self->me.m;
    unsigned kind = roll(self, KINDS);
    value content = kind == EPHEMERON ? pick_subject(self) : create(&self->me, BLOB, 8);
    lull_ref queue = roll(self, 2) ? lull_load(m, extras_of(&self->me)->queue) : NULL;
    lull_ref referent = read_kept(self, subject).ref;
    lull_ref fresh = needed(
        &self->me, kind == EPHEMERON ? lull_ephemeron_new(m, referent, queue, content.ref)
                                     : lull_reference_new(m, kind, referent, queue, content.ref));
    note(&self->me, "made a reference to", (value){0}, NO_SLOT, subject.word);
    watch *at = pick_watch(self);
    lull_lock_take(&at->lock);
    if (at->referent) is_cleared(&self->me, at);
    lull_store(m, NULL, at->global, fresh);
    at->kind = kind;
    at->referent = subject.word;
    at->value = content.word;
    at->life = LULL_GET(record_of(&self->me, subject.word)->life);
    at->is_owed_to_queue = queue;
    at->cleared_by_program = false;
    lull_lock_drop(&at->lock);
}

void refer_to(player *self, value subject) {
    kept_value kept = keep(self, subject);
    for (uint32_t count = 1 + roll(self, 2); count; count--) make_reference(self, kept);
    release_kept(self, kept);
}

void make_references(player *self) {
    value subject = pick_subject(self);
    if (id_in(subject.word)) refer_to(self, subject);
}

/* The collector may be clearing a phantom reference at this moment, and then queues it. So that one
 * is forgotten, and so is any other if the marking may end first. */
static void clear_watch(const client *self, watch *at) {
    bool may_end = marking_may_end(self), was_cleared = is_cleared(self, at);
    note(self, "cleared a reference to", (value){0}, NO_SLOT, at->referent);
    lull_reference_clear(self->m, lull_load(self->m, at->global));
    if (was_cleared) return;
    at->cleared_by_program = true;
    at->is_owed_to_queue = false;
    is_cleared(self, at);
    if (at->kind != LULL_PHANTOM && !may_end) return;
    at->referent = 0;
    lull_store(self->m, NULL, at->global, NULL);
}

void clear_reference(player *self) {
    watch *at = pick_watch(self);
    lull_lock_take(&at->lock);
    if (at->referent) clear_watch(&self->me, at);
    lull_lock_drop(&at->lock);
}

static bool poll_once(const client *self) {
    lull_ref taken = lull_reference_queue_poll(self->m, lull_load(self->m, extras_of(self)->queue));
    if (!taken) return false;
    if (!lull_reference_refers_to(self->m, taken, NULL))
        fail(self, 0, 0, "wrongly queued: the reference at %p has not been cleared", taken);
    for (watch *at = extras_of(self)->watches; at < extras_of(self)->watches + WATCHES; at++) {
        if (lull_load(self->m, at->global) != taken) continue;
        lull_lock_take(&at->lock);
        if (lull_load(self->m, at->global) == taken) {
            if (!at->is_owed_to_queue)
                complain(self, at, "wrongly queued", "came twice, or the program had cleared it");
            at->is_owed_to_queue = false;
            read_watch(self, at, false);
        }
        lull_lock_drop(&at->lock);
    }
    return true;
}

void poll_queue(player *self) {
    for (uint32_t count = 1 + roll(self, 3); count && poll_once(&self->me); count--) {
    }
}

void check_extras(const client *self) {
    for (const watch *at = extras_of(self)->watches; at < extras_of(self)->watches + WATCHES;
         at++) {
        if (!at->referent) continue;
        read_watch(self, at, true);
        read_watch(self, at, false);
    }
}

void give_up_soft_references(const client *self) {
    if (!self->model->heap->settings.soft_idle_ns) return;
    for (watch *at = extras_of(self)->watches; at < extras_of(self)->watches + WATCHES; at++)
        if (at->referent && at->kind == LULL_SOFT) clear_watch(self, at);
}

void check_all_cleared(const client *self, bool phantoms_too) {
    while (poll_once(self)) {
    }
    for (const watch *at = extras_of(self)->watches; at < extras_of(self)->watches + WATCHES;
         at++) {
        if (!at->referent || (at->kind == LULL_PHANTOM && !phantoms_too)) continue;
        if (!is_cleared(self, at))
            complain(self, at, "not cleared", "has outlived the declared collections");
        if (at->is_owed_to_queue) complain(self, at, "not queued", "has been cleared");
    }
}
