#include "leaks/survey.h"
#include <lull/kit/detail/references.h>
#include <lull/roots.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { FETCH_DISTANCE = 16 };

typedef struct scan {
    survey *survey;
    uintptr_t from;
} scan;

LULL_INLINE void sight(survey *self, lull_ref value, uintptr_t from) {
    if (lull_is_object(value) && lull_bitmap_set(self->seen, value, 8, false))
        self->sightings[self->count++] = (sighting){value, from};
}

LULL_INLINE void sight_slot(void *context, lull_slot *slot) {
    const scan *holder = context;
    sight(holder->survey, slot->raw, holder->from);
}

LULL_INLINE void sight_root(void *self, lull_slot *slot) {
    sight(self, slot->raw, (uintptr_t)slot + FROM_ROOT);
}

static void sight_strong_slots(survey *self, size_t index) {
    lull_ref object = self->sightings[index].object;
    const lull_type *type = lull_type_at(self->pause.heap, object);
    if (type->loader)
        sight(self, ((lull_reference *)type->loader->unloader->raw)->referent.raw, index);
    if (!lull_is_reference(type)) {
        lull_visit_slots(type, object, sight_slot, &(scan){self, index});
        return;
    }
    const lull_reference *reference = object;
    sight(self, reference->queue.raw, index);
    sight(self, reference->next.raw, index);
    if (lull_header_type(type->header) != LULL_EPHEMERON_TYPE)
        sight(self, reference->value.raw, index);
}

/* The collection has cleared each of these whose referent it did not keep. */
static void sight_soft_slot(survey *self, size_t index) {
    const lull_reference *reference = self->sightings[index].object;
    uint32_t kind = lull_header_type(reference->header.bits);
    if (kind == LULL_SOFT_TYPE || kind == LULL_FINAL_TYPE)
        sight(self, reference->referent.raw, index);
    if (kind == LULL_EPHEMERON_TYPE) sight(self, reference->value.raw, index);
}

static void walk(survey *self) {
    lull_heap *heap = self->pause.heap;
    for (unsigned table = 0; table < LULL_ROOT_TABLES; table++)
        lull_visit_range(lull_root_table_slots(heap, table), sight_root, self);
    LULL_EACH_THREAD (thread, heap) {
        LULL_EACH_ROOT (root, thread) sight(self, root->raw, (uintptr_t)root + FROM_ROOT);
    }
    self->strong_count = SIZE_MAX;
    for (size_t strong = 0, soft = 0; soft < self->count;) {
        for (; strong < self->count; strong++) {
            __builtin_prefetch(self->sightings[strong + FETCH_DISTANCE].object);
            sight_strong_slots(self, strong);
        }
        self->strong_count = lull_min(self->strong_count, self->count);
        for (; soft < strong; soft++) sight_soft_slot(self, soft);
    }
}

bool lull_survey_begin(survey *self, lull_mutator *m, lull_ref subject) {
    lull_thread *thread = lull_thread_of(m);
    const lull_blocks *blocks = &thread->heap->blocks;
    size_t list_bytes =
        (blocks->capacity / LULL_MIN_OBJECT_BYTES + FETCH_DISTANCE) * sizeof(sighting);
    if (lull_is_inherited(thread->heap)) return lull_fail_forked(&thread->error);
    lull_root *kept = lull_frame_push(m, 1);
    if (!kept) return false;
    *self = (survey){.mapped_bytes = list_bytes + lull_range_bytes(blocks) / 64};
    if (!(self->sightings = lull_map(self->mapped_bytes))) {
        lull_frame_pop(m, kept);
        return lull_fail(&thread->error, LULL_SYSTEM, "cannot get the memory to walk the heap");
    }
    self->seen.words =
        (uint64_t *)((uintptr_t)self->sightings + list_bytes - (uintptr_t)blocks->base / 64);
    lull_root_set(m, kept, subject);
    lull_pause_begin(&self->pause, thread, "inspection");
    lull_collect_in(&self->pause, LULL_COLLECT_FULL);
    self->subject = lull_root_get(kept);
    lull_frame_pop(m, kept);
    walk(self);
    return true;
}

void lull_survey_end(survey *self) {
    lull_pause_phase(&self->pause, "walk");
    lull_pause_end(&self->pause);
    munmap(self->sightings, self->mapped_bytes);
}

void *lull_new_result(lull_thread *thread, size_t head_bytes, size_t count, size_t each_bytes) {
    void *result = calloc(1, head_bytes + count * each_bytes);
    if (!result && thread)
        lull_fail(&thread->error, LULL_SYSTEM, "cannot get the memory for the result");
    return result;
}
