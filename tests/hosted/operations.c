/* The operations that only this runtime has, and its part in the steps of a round. */
#include "runtime.h"

void collect_fully(player *self) {
    const client *me = &self->me;
    value doomed = create(me, BLOB, 8);
    const mourner *weak = watch_weakly(me, doomed);
    if (request_collection(self, LULL_COLLECT_FULL, "asked for a full collection") &&
        request_clears_references(me->model->heap) && weak && weak->root.raw)
        fail(me, doomed.word, 0,
             "not cleared: a weak root of %s outlived a request for a full collection",
             describe_word(doomed.word).text);
}

static void relieve_pressure(player *self) {
    if (self->game->calm) return;
    note(&self->me, "relieved pressure", (value){0}, NO_SLOT, 0);
    lull_relieve_pressure(self->me.m, !roll(self, 4));
}

const operation own_operations[] = {
    {"vector", 50, make_vector},
    {"set", 70, write_vector},
    {"get", 70, read_vectors},
    {"weak-root", 30, make_weak_root},
    {"finalize", 25, make_finalizable},
    {"mourn", 25, attend_to_mourners},
    {"image", 6, load_image},
    {"pressure", 2, relieve_pressure},
    {"interrupt", 100, interrupt_processing},
    {0},
};

/* There are no types to register, no weak table, and no finalizers but those that players run. */
void set_up_extras(const client *self) { (void)self; }
void stop_rescuing(const client *self) { (void)self; }

void begin_play(const client *self, game *played, uint64_t random) {
    (void)self, (void)played, (void)random;
}

value read_table(const client *self, value key) {
    (void)self, (void)key;
    return (value){0};
}

/* The first marking revives what awaits finalization, so only the second can end everything. */
static void check_processing(const client *self) {
    for (size_t i = 1; i <= MAX_THREADS; i++)
        take_over_mourners(self, &self->model->extras->threads[i]);
    watch_weakly(self, create(self, BLOB, 8));
    drop_unkeyed_values(self);
    process_references(self);
    check_weak_roots_cleared(self);
    check_all_finalized(self);
    process_references(self);
    check_vectors_cleared(self);
}

void end_extras(const client *self) {
    if (self->model->heap->marker) check_processing(self);
    for (size_t i = 0; i < VECTORS; i++) drop(self, self->model->extras->vectors[i].global, 1);
}
