/* Loaders, each with one type and one static. Only their instances keep them alive. */
#include "extras.h"

static void count_unloading(void *context) { LULL_ADD(((record *)context)->unloadings, 1); }

static lull_ref static_of(const client *self, lull_ref loader) {
    return lull_load(self->m, lull_loader_statics(loader));
}

static lull_ref new_loader(player *self) {
    const client *me = &self->me;
    kept_value kept = keep(self, create(me, BLOB, 8));
    record *truth = record_of(me, kept.word);
    lull_ref loader = needed(me, lull_loader_new(me->m, 1, count_unloading, truth));
    note(me, "made a loader for", (value){0}, NO_SLOT, kept.word);
    truth->defined = needed(me, (void *)lull_loader_define(me->m, loader, &shape_specs[NODE]));
    lull_store(me->m, loader, lull_loader_statics(loader), release_kept(self, kept).ref);
    return loader;
}

/* Through a weak reference, so that a loader may have only young instances. */
static lull_ref pick_loader(player *self) {
    lull_mutator *m = self->me.m;
    lull_slot *global = &extras_of(&self->me)->loaders[roll(self, LOADERS)];
    lull_ref weak = lull_load(m, global), loader = weak ? lull_reference_get(m, weak) : NULL;
    if (loader && roll(self, 8)) return loader;
    weak = needed(&self->me, lull_reference_new(m, LULL_WEAK, new_loader(self), NULL, NULL));
    lull_store(m, NULL, global, weak);
    return lull_reference_get(m, weak);
}

value create_loaded(player *self) {
    const client *me = &self->me;
    lull_ref loader = pick_loader(self);
    shadow_ref word = word_for(id_at(me->model, static_of(me, loader)));
    if (!record_of(me, word)->defined || LULL_GET(record_of(me, word)->unloadings))
        fail(me, word, 0, "lost or changed: a weak reference yields the dead loader at %p", loader);
    lull_root *root = keep(self, (value){loader}).root;
    object *instance = needed(me, lull_alloc(me->m, record_of(me, word)->defined));
    value fresh = enrol_object(me, instance, NODE, 0);
    record_of(me, fresh.word)->loader = word;
    lull_frame_pop(me->m, root);
    return fresh;
}

void check_loader_of(const client *self, value instance) {
    if (!instance.ref) return;
    lull_ref loader = lull_loader_of(self->m, lull_type_of(self->m, instance.ref));
    if (!loader)
        fail(self, instance.word, 0, "lost or changed: the loader of %s",
             describe_word(instance.word).text);
    expect(self, static_of(self, loader), record_of(self, instance.word)->loader,
           "a loader's static");
}

/* Only a marker would ever let go of a loader. */
void instantiate(player *self) {
    if (!self->game->shadow.heap->marker) return;
    check_loader_of(&self->me, read_held(self, &self->instance));
    value fresh = create_loaded(self);
    if (roll(self, 8))
        hold(self, &self->instance, fresh);
    else if (may_link(self, fresh))
        put_anywhere(self, fresh);
}
