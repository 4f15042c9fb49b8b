/* Objects with finalizers. The graph may hold them, but their slots are hidden from it: what they
 * hold is revived with them, and would outlive the references to it. */
#include "extras.h"

enum { CHILD, INSTANCE, WEAK_SELF };

/* The first globals take the rescued objects. More would cut down the graph. */
enum { RESCUE_SLOTS = 4 };

/* A process plays one round, and a finalizer's context is taken up by its object. */
static game *current;

void begin_play(const client *self, game *played, uint64_t random) {
    current = played;
    bool on_own_thread = random % 3 == 0;
    lull_error error;
    if (on_own_thread && !lull_start_finalizer_thread(self->model->heap, &error))
        journal_fail(self->model->log, 0, 0, &error);
}

static void rescue_or_not(const client *self, value subject) {
    uint32_t id = id_in(subject.word);
    lull_lock_take(&extras_of(self)->rescue_lock);
    if (id % 2 && !extras_of(self)->rescues_no_more)
        write_slot(self, the_globals(), id / 2 % RESCUE_SLOTS, subject, BY_STORE);
    else
        end_life(self, subject.word, SECOND_LIFE, "did not rescue");
    lull_lock_drop(&extras_of(self)->rescue_lock);
}

void stop_rescuing(const client *self) {
    lull_lock_take(&extras_of(self)->rescue_lock);
    extras_of(self)->rescues_no_more = true;
    lull_lock_drop(&extras_of(self)->rescue_lock);
}

static void finalize(lull_mutator *m, lull_ref ref, void *context) {
    const client *self = &(client){&current->shadow, m};
    shadow_ref word = (uintptr_t)context;
    record *truth = record_of(self, word);
    uint32_t life = FIRST_LIFE;
    if (!LULL_CAS(truth->life, life, SECOND_LIFE))
        fail(self, word, 0, "finalized twice: %s", describe_word(word).text);
    end_life(self, word, FIRST_LIFE, "ran the finalizer of");
    truth->tabled = 0;

    value subject = expect(self, ref, word, "a finalizer's argument");
    read_slot(self, subject, CHILD, false);
    check_loader_of(self, read_slot(self, subject, INSTANCE, false));
    if (!lull_reference_refers_to(m, lull_load(m, &((object *)ref)->slots[WEAK_SELF]), NULL))
        fail(self, word, 0, "out of order: %s is finalized before its weak reference is cleared",
             describe_word(word).text);
    rescue_or_not(self, subject);
}

/* Only a marker would ever let go of it. */
void make_finalizable(player *self) {
    const client *me = &self->me;
    if (!me->model->heap->marker) return;
    value subject = create(me, NODE, 0);
    if (!may_link(self, subject)) return;
    kept_value kept = keep(self, subject);
    value inside = roll(self, 4) ? create(me, BLOB, 16) : create_loaded(self);
    write_slot(me, read_kept(self, kept), record_of(me, inside.word)->loader ? INSTANCE : CHILD,
               inside, BY_STORE);
    lull_ref weak =
        needed(me, lull_reference_new(me->m, LULL_WEAK, read_kept(self, kept).ref, NULL, NULL));
    object *holder = read_kept(self, kept).ref;
    lull_store(me->m, holder, &holder->slots[WEAK_SELF], weak);

    record *truth = record_of(me, kept.word);
    truth->slot_count = 0;
    truth->has_finalizer = true;
    note(me, "gave a finalizer to", (value){0}, NO_SLOT, kept.word);
    needed(me, lull_finalize(me->m, holder, finalize, (void *)kept.word));
    if (roll(self, 2)) refer_to(self, read_kept(self, kept));
    subject = release_kept(self, kept);
    if (roll(self, 2)) put_anywhere(self, subject);
}

void run_finalizers(player *self) { lull_run_finalizers(self->me.m, 1 + roll(self, 4)); }
