/* A finalizer is a reference that a handle keeps alive. Its value is that handle. */
#include "heap/finalizers.h"
#include "library/built_in.h"

static uint64_t *header_of(lull_ref object) { return &((lull_header *)object)->bits; }

lull_ref lull_finalize(lull_mutator *m, lull_ref object, lull_finalizer *finalizer, void *context) {
    lull_error *error = &lull_thread_of(m)->error;
    if (!lull_is_object(object) || !finalizer) {
        lull_fail(error, LULL_INVALID, "finalizing takes an object and a finalizer");
        return NULL;
    }
    if (!lull_root_push(m, object)) return NULL;
    lull_pace_finalizable(lull_thread_of(m),
                          lull_size_at(lull_heap_of(m), object) + sizeof(lull_reference));
    object = lull_root_pop(m);
    lull_slot *handle = lull_handle_new(m, NULL);
    lull_reference *fresh = handle ? lull_new_reference(m, LULL_FINAL_TYPE, object, NULL,
                                                        lull_immediate((intptr_t)handle))
                                   : NULL;
    object = fresh ? lull_load(m, &fresh->referent) : NULL;
    if (fresh && __atomic_fetch_or(header_of(object), LULL_HEADER_FINALIZED, __ATOMIC_RELAXED) &
                     LULL_HEADER_FINALIZED) {
        lull_fail(error, LULL_INVALID, "this %.100s has been given a finalizer before",
                  lull_type_of(m, object)->name);
        object = NULL;
    }
    if (!object) {
        lull_handle_free(m, handle);
        return NULL;
    }
    fresh->word = (uintptr_t)finalizer;
    fresh->link = context;
    lull_store(m, NULL, handle, fresh);
    return object;
}

size_t lull_run_finalizers(lull_mutator *m, size_t most) {
    lull_heap *heap = lull_heap_of(m);
    lull_references *refs = heap->references;
    lull_thread *thread = lull_thread_of(m);
    bool is_outermost = !thread->runs_finalizers;
    thread->runs_finalizers = true;
    LULL_ADD(refs->finalizing_threads, is_outermost);
    size_t count = 0;
    for (; count < most && !LULL_GET(refs->stops_finalizing); count++) {
        lull_poll(m);
        lull_reference *due = lull_dequeue(m, NULL, lull_own_global(heap, LULL_FINALIZER_QUEUE));
        if (!due) break;
        lull_handle_free(m, (lull_slot *)lull_immediate_value(lull_load(m, &due->value)));
        ((lull_finalizer *)due->word)(m, lull_load(m, &due->referent), due->link);
        if (LULL_ADD(refs->finalizers_run, 1) % LULL_FINALIZERS_PER_SIGNAL == 0)
            lull_signal_raise(&refs->finalized);
    }
    if (count) lull_signal_raise(&refs->finalized);
    LULL_SUB(refs->finalizing_threads, is_outermost);
    thread->runs_finalizers = !is_outermost;
    return count;
}

static void run_all(lull_mutator *m) { lull_run_finalizers(m, SIZE_MAX); }

bool lull_start_finalizer_thread(lull_heap *heap, lull_error *error) {
    return lull_serve_finalizers(heap, run_all, error);
}
