/* Objects whose deaths matter, in the order in which they were added. That is nearly the order in
 * which they grow old, so one index for each column tells the settled roots from the changed. */
#ifndef LULL_OCAML_WATCH_LIST_H
#define LULL_OCAML_WATCH_LIST_H

#include "binding.h"

typedef struct watched {
    value object, note;
} watched;

typedef struct watch_list {
    watched *entries;
    size_t count, capacity;
    size_t settled_objects, settled_notes;
} watch_list;

#pragma GCC visibility push(hidden)

void lull_ocaml_watch(watch_list *list, watched entry);

/* An entry whose object the visit clears goes to `on_death`, as it was, and leaves the list. */
void lull_ocaml_visit_watched(watch_list *list, const lull_root_visit *visit,
                              void (*on_death)(watched entry));

/* For a list whose notes are strong roots. */
void lull_ocaml_visit_notes(watch_list *list, const lull_root_visit *visit);

#pragma GCC visibility pop

#endif
