/* Finalizable and weak roots. A weak one is cleared only when no finalizer can bring its object
 * back. A finalizable object may be reached again through a weak vector after it has been revived,
 * so it is known to be alive only while its keeper holds it. */
#include "runtime.h"

static mourner *enlist(mourner *all, value subject) {
    for (mourner *each = all; each < all + MOURNERS; each++) {
        if (each->subject) continue;
        *each = (mourner){{subject.ref}, .is_changed = true, subject.word};
        return each;
    }
    return NULL;
}

mourner *watch_weakly(const client *self, value subject) {
    note(self, "made a weak root of", (value){0}, NO_SLOT, subject.word);
    return enlist(host_of(self)->weak, subject);
}

void make_weak_root(player *self) {
    value subject = pick_subject(self);
    if (!id_in(subject.word)) return;
    host_of(&self->me)->weak[roll(self, MOURNERS)] = (mourner){0};
    watch_weakly(&self->me, subject);
}

/* Its slots are hidden from the graph, so its child is there only if revival kept it. Only a marker
 * would ever let go of it. */
void make_finalizable(player *self) {
    const client *me = &self->me;
    if (!me->model->heap->marker) return;
    kept_value child = keep(self, create(me, BLOB, 16));
    value subject = create(me, NODE, 0);
    write_slot(me, subject, 0, release_kept(self, child), BY_INIT);
    mourner *at = may_link(self, subject) ? enlist(host_of(me)->finalizable, subject) : NULL;
    if (!at) return;
    note(me, "gave a finalizer to", (value){0}, NO_SLOT, subject.word);
    record_of(me, subject.word)->slot_count = 0;
    if (roll(self, 2)) at->keeper = needed(me, lull_handle_new(me->m, subject.ref));
    if (!roll(self, 3)) watch_weakly(me, subject);
    if (!roll(self, 3)) put_in_a_vector(self, subject);
}

static value finalize(const client *self, mourner *at) {
    note(self, "ran the finalizer of", (value){0}, NO_SLOT, at->subject);
    if (at->keeper)
        fail(self, at->subject, 0, "lost or changed: %s is finalized while a handle holds it",
             describe_word(at->subject).text);
    value subject = expect(self, at->due.raw, at->subject, "a revived root");
    read_slot(self, subject, 0, false);
    *at = (mourner){0};
    return subject;
}

/* The object may be dead already, so only its id is read. */
static void check_root(const client *self, const mourner *at) {
    if (id_at(self->model, object_at(at->root.raw)) != id_in(at->subject))
        fail(self, at->subject, 0, "lost or changed: a weak or finalizable root of %s holds %p",
             describe_word(at->subject).text, at->root.raw);
}

static void check_weak_root(const client *self, mourner *at) {
    if (at->root.raw) {
        check_root(self, at);
    } else if (at->subject) {
        end_life(self, at->subject, SECOND_LIFE, "saw a cleared weak root of");
        *at = (mourner){0};
    }
}

void attend_to_mourners(player *self) {
    const client *me = &self->me;
    for (size_t i = 0; i < MOURNERS; i++) {
        check_weak_root(me, &host_of(me)->weak[i]);
        mourner *at = &host_of(me)->finalizable[i];
        if (at->root.raw) check_root(me, at);
        if (at->due.raw && roll(self, 2)) {
            value subject = finalize(me, at);
            if (roll(self, 2)) put_anywhere(self, subject);
        } else if (at->keeper && !at->due.raw && !roll(self, 16)) {
            lull_handle_free(me->m, at->keeper);
            at->keeper = NULL;
        }
    }
}

void hand_over_mourners(const client *self) {
    host_thread *host = host_of(self);
    for (size_t i = 0; i < MOURNERS; i++) {
        check_weak_root(self, &host->weak[i]);
        host->weak[i] = (mourner){0};
        mourner *at = &host->finalizable[i];
        if (at->due.raw) finalize(self, at);
        if (at->subject && !at->keeper)
            at->keeper = needed(self, lull_handle_new(self->m, lull_load_weak(self->m, &at->root)));
        at->root.raw = NULL;
    }
}

void take_over_mourners(const client *self, host_thread *from) {
    for (mourner *at = from->finalizable; at < from->finalizable + MOURNERS; at++) {
        mourner left = *at;
        if (!left.subject) continue;
        *at = (mourner){0};
        value subject = expect(self, lull_load(self->m, left.keeper), left.subject, "a handle");
        enlist(host_of(self)->finalizable, subject);
        lull_handle_free(self->m, left.keeper);
    }
}

void check_all_finalized(const client *self) {
    mourner *all = host_of(self)->finalizable;
    for (mourner *at = all; at < all + MOURNERS; at++) {
        if (at->root.raw)
            fail(self, at->subject, 0, "not finalized: %s is unreachable",
                 describe_word(at->subject).text);
        if (at->subject) finalize(self, at);
    }
}

void check_weak_roots_cleared(const client *self) {
    const mourner *all = host_of(self)->weak;
    for (const mourner *at = all; at < all + MOURNERS; at++)
        if (at->root.raw)
            fail(self, at->subject, 0, "not cleared: a weak root of %s, which is unreachable",
                 describe_word(at->subject).text);
}
