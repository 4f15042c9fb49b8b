#include "library/built_in.h"
#include <lull/kit/marker.h>

/* Types take no room in the heap, so a collection is asked for when theirs has doubled. */
#define LEAST_LIMIT (2 * LULL_MIB)
#define MOST_GROWTH (16 * LULL_MIB)

/* Dead types are never to take more than half of the indexes that are left. */
static void allow_growth(lull_heap *heap, size_t bytes) {
    lull_references *refs = heap->references;
    size_t most = lull_types_left(heap) / 2 * sizeof(lull_type);
    LULL_SET(refs->loader_bytes_limit, LULL_GET(refs->loader_bytes) + lull_min(bytes, most));
}

/* One at a time, so that a thread that is held up keeps no dead loader from the others. */
static lull_loader_record *take_dead(lull_references *refs) {
    if (!LULL_GET(refs->dead_loaders)) return NULL;
    lull_lock_take(&refs->dead_loaders_lock);
    lull_loader_record *dead = refs->dead_loaders;
    if (dead) LULL_SET(refs->dead_loaders, dead->next_dead);
    lull_lock_drop(&refs->dead_loaders_lock);
    return dead;
}

static void unload(lull_thread *thread) {
    lull_heap *heap = thread->heap;
    lull_references *refs = heap->references;
    lull_loader_record *dead = take_dead(refs);
    if (!dead) return;
    lull_stall stall = lull_stall_begin(thread);
    for (; dead; dead = take_dead(refs)) {
        lull_types_unload(heap, dead);
        lull_handle_free(&thread->mutator, dead->unloader);
        if (dead->on_unload) dead->on_unload(dead->context);
        LULL_SUB(refs->loader_bytes, dead->bytes);
        LULL_ADD(refs->loaders_unloaded, 1);
        lull_metadata_free(dead);
        lull_poll(&thread->mutator);
    }
    allow_growth(heap, lull_min(LULL_GET(refs->loader_bytes), MOST_GROWTH));
    lull_stall_end(thread, stall, "unloading");
}

static bool is_over_limit(const lull_references *refs) {
    return LULL_GET(refs->loader_bytes) > lull_max(LULL_GET(refs->loader_bytes_limit), LEAST_LIMIT);
}

static void limit_metadata(lull_thread *thread) {
    lull_heap *heap = thread->heap;
    unload(thread);
    if (!is_over_limit(heap->references) || !lull_collector_reclaims(heap->collector)) return;
    lull_stall stall = lull_stall_begin(thread);
    lull_await_cycle(&thread->mutator);
    lull_stall_end(thread, stall, "unloading");
    if (!is_over_limit(heap->references)) return;
    /* What is loaded during a cycle survives it. Were that as much again, limits would spiral. */
    allow_growth(heap, lull_max(LULL_GET(heap->references->loader_bytes) / 4, LEAST_LIMIT));
    bool cycle_unloads = heap->marker && heap->marker->lists_references;
    lull_collect_because(thread, cycle_unloads ? LULL_COLLECT_CONCURRENT : LULL_COLLECT_FULL,
                         "metadata");
}

lull_ref lull_loader_new(lull_mutator *m, size_t statics, void (*on_unload)(void *context),
                         void *context) {
    lull_thread *thread = lull_thread_of(m);
    lull_references *refs = references_of(m);
    LULL_SET(refs->unload, unload);
    limit_metadata(thread);
    lull_loader_object *loader = lull_alloc_array(m, built_in(m, LULL_LOADER_TYPE), statics);
    lull_reference *unloader =
        loader ? lull_new_reference(m, LULL_UNLOADER_TYPE, loader, NULL, NULL) : NULL;
    lull_slot *handle = unloader ? lull_handle_new(m, unloader) : NULL;
    if (!handle) return NULL;
    lull_loader_record *record = lull_metadata_new(thread->heap, sizeof *record);
    if (!record) {
        lull_handle_free(m, handle);
        lull_fail(&thread->error, LULL_SYSTEM, "no memory to describe a loader");
        return NULL;
    }
    *record = (lull_loader_record){handle, .bytes = 2 * sizeof *record, .on_unload = on_unload,
                                   .context = context};
    LULL_ADD(refs->loader_bytes, record->bytes);
    loader = lull_load(m, &unloader->referent);
    unloader->link = loader->record = record;
    return loader;
}

lull_slot *lull_loader_statics(lull_ref loader) { return ((lull_loader_object *)loader)->statics; }

const lull_type *lull_loader_define(lull_mutator *m, lull_ref loader, const lull_type_spec *spec) {
    lull_error *error = &lull_thread_of(m)->error;
    if (lull_has_type(loader, built_in(m, LULL_LOADER_TYPE)))
        return lull_type_register_in(lull_heap_of(m), ((lull_loader_object *)loader)->record, spec,
                                     error);
    lull_fail(error, LULL_INVALID, "a type's loader must come from lull_loader_new");
    return NULL;
}

/* An unloader is cleared last, long after a weak reference would be. Until the revival is over the
 * marks are changing, and what a marked loader holds may be unmarked. */
static bool is_dying(lull_mutator *m, lull_reference *unloader) {
    const lull_references *refs = references_of(m);
    lull_reference_stage stage = LULL_ACQUIRE(refs->stage);
    if (stage >= LULL_REFERENCES_FINALIZING)
        return lull_is_unreached(lull_heap_of(m), lull_load(m, &unloader->referent));
    return stage >= LULL_REFERENCES_CLEARED && LULL_GET(unloader->word) == refs->marking;
}

lull_ref lull_loader_of(lull_mutator *m, const lull_type *type) {
    if (!type->loader) return NULL;
    lull_reference *unloader = lull_load(m, type->loader->unloader);
    /* The stage may move on meanwhile, so the test for the earlier stages comes first. */
    if (!lull_peek(m, unloader, true) || is_dying(m, unloader)) return NULL;
    return lull_load_weak(m, &unloader->referent);
}
