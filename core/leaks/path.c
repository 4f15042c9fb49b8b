#include "leaks/survey.h"
#include <lull/kit/detail/references.h>
#include <stdio.h>
#include <string.h>

static void describe_root(const survey *live, const sighting *first, lull_path *path) {
    const lull_heap *heap = live->pause.heap;
    uintptr_t address = first->from - FROM_ROOT;
    LULL_EACH_THREAD (thread, heap) {
        if (address < (uintptr_t)thread->root_base ||
            address >= (uintptr_t)thread->mutator.root_top)
            continue;
        path->root_kind = "stack";
        path->root_index = (size_t)((const lull_root *)address - thread->root_base);
        path->thread = thread->id;
        return;
    }
    const lull_slot *slot = (const lull_slot *)address,
                    *handles = heap->root_tables[LULL_HANDLES].slots;
    uint32_t kind = lull_header_type(lull_header_of(first->object));
    if (slot >= handles) {
        path->root_kind = kind == LULL_FINAL_TYPE      ? "finalizer"
                          : kind == LULL_UNLOADER_TYPE ? "loader"
                                                       : "handle";
        if (lull_bitmap_test(heap->pin_handles, slot)) path->root_kind = "pin";
        path->root_index = (size_t)(slot - handles);
    } else if (slot >= lull_own_global(heap, LULL_OWN_GLOBALS)) {
        path->root_kind = "global";
        path->root_index = (size_t)(slot - lull_own_global(heap, LULL_OWN_GLOBALS));
    } else {
        path->root_kind = slot == lull_own_global(heap, LULL_FINALIZER_QUEUE) ? "finalizer queue"
                                                                              : "interned strings";
    }
}

typedef struct search {
    lull_ref wanted;
    const lull_slot *found;
} search;

LULL_INLINE void compare(void *context, lull_slot *slot) {
    search *self = context;
    if (!self->found && slot->raw == self->wanted) self->found = slot;
}

static size_t offset_of(const lull_type *type, lull_ref holder, lull_ref held) {
    search slots = {held};
    if (held) lull_visit_slots(type, holder, compare, &slots);
    return slots.found ? (size_t)((const char *)slots.found - (const char *)holder)
                       : LULL_NO_OFFSET;
}

/* From the object back to its root. Returns the count of steps, and fills `path` if there is one.
 */
static size_t trace_back(const survey *live, size_t index, lull_path *path) {
    const lull_type *last_type = NULL;
    size_t count = 0, last_offset = 0;
    for (lull_ref held = NULL;; index = live->sightings[index].from) {
        const sighting *at = &live->sightings[index];
        const lull_type *type = lull_type_at(live->pause.heap, at->object);
        size_t offset = offset_of(type, at->object, held);
        count += type != last_type || offset != last_offset;
        last_type = type;
        last_offset = offset;
        held = at->object;
        lull_path_step *step = path ? &path->steps[path->count - count] : NULL;
        if (step && !step->repeats++) {
            snprintf(step->type, sizeof step->type, "%s", type->name);
            step->offset = offset;
        }
        if (!(at->from & FROM_ROOT)) continue;
        if (path) describe_root(live, at, path);
        return count;
    }
}

static lull_path *path_to(const survey *live, size_t index) {
    size_t count = trace_back(live, index, NULL);
    lull_path *path =
        lull_new_result(live->pause.leader, sizeof *path, count, sizeof(lull_path_step));
    if (!path) return NULL;
    *path =
        (lull_path){.is_soft = index >= live->strong_count, count, (lull_path_step *)(path + 1)};
    trace_back(live, index, path);
    return path;
}

lull_path *lull_path_to(lull_mutator *m, lull_ref object) {
    survey live;
    if (!lull_survey_begin(&live, m, object)) return NULL;
    size_t index = 0;
    while (index < live.count && live.sightings[index].object != live.subject) index++;
    lull_path *path = index < live.count ? path_to(&live, index) : NULL;
    if (index == live.count)
        lull_fail(&lull_thread_of(m)->error, LULL_INVALID, "no root holds that object");
    lull_survey_end(&live);
    return path;
}

static bool is_named(const survey *live, size_t index, const char *name) {
    return strncmp(lull_type_at(live->pause.heap, live->sightings[index].object)->name, name,
                   LULL_NAME_BYTES - 1) == 0;
}

static void fail_without_instance(const survey *live, const char *name) {
    lull_suggestion suggestion = {.typed = name};
    const lull_type *last = NULL;
    for (size_t index = 0; index < lull_min(live->count, 100000); index++) {
        const lull_type *type = lull_type_at(live->pause.heap, live->sightings[index].object);
        if (type != last) lull_suggestion_offer(&suggestion, (last = type)->name);
    }
    lull_fail_unknown(&live->pause.leader->error, "or extinct type", &suggestion);
}

lull_path *lull_path_to_type(lull_mutator *m, const char *type) {
    if (!type) {
        lull_fail(&lull_thread_of(m)->error, LULL_INVALID, "a path to a type takes its name");
        return NULL;
    }
    survey live;
    if (!lull_survey_begin(&live, m, NULL)) return NULL;
    size_t instances = 0, index = 0;
    for (size_t i = 0; i < live.count; i++) instances += is_named(&live, i, type);
    for (size_t left = (instances + 1) / 2; left; index++) left -= is_named(&live, index, type);
    lull_path *path = instances ? path_to(&live, index - 1) : NULL;
    if (!instances) fail_without_instance(&live, type);
    lull_survey_end(&live);
    return path;
}
