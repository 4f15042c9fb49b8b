#include "watch_list.h"

void lull_ocaml_watch(watch_list *list, watched entry) {
    list->entries = lull_ocaml_make_room(list->entries, list->count, &list->capacity, sizeof entry);
    list->entries[list->count++] = entry;
}

static size_t lesser(size_t one, size_t other) { return one < other ? one : other; }

void lull_ocaml_visit_watched(watch_list *list, const lull_root_visit *visit,
                              void (*on_death)(watched entry)) {
    bool all = visit->scope == LULL_ALL_ROOTS;
    size_t kept = all ? 0 : list->settled_objects, first_changed = SIZE_MAX;
    size_t settled_objects = list->settled_objects, settled_notes = list->settled_notes;
    for (size_t i = kept; i < list->count; i++) {
        watched before = list->entries[i];
        bool is_changed = show_root(visit, &list->entries[i].object);
        if (list->entries[i].object) {
            if (is_changed) first_changed = lesser(first_changed, kept);
            list->entries[kept++] = list->entries[i];
            continue;
        }
        on_death(before);
        settled_objects -= i < list->settled_objects;
        settled_notes -= i < list->settled_notes;
    }
    list->count = kept;
    list->settled_objects = lesser(first_changed, all ? settled_objects : kept);
    list->settled_notes = settled_notes;
}

void lull_ocaml_visit_notes(watch_list *list, const lull_root_visit *visit) {
    bool all = visit->scope == LULL_ALL_ROOTS;
    size_t first_changed = all ? list->settled_notes : list->count;
    for (size_t i = all ? 0 : list->settled_notes; i < list->count; i++)
        if (show_root(visit, &list->entries[i].note)) first_changed = lesser(first_changed, i);
    list->settled_notes = first_changed;
}
