/* The fields of compilation units, as roots. A unit's own initialiser writes each of them once,
 * with no barrier; until then it holds (). Most end up pointing at static data, and are dropped. */
#include "binding.h"
#include <caml/skiplist.h>
#include <caml/stack.h>

intnat caml_globals_inited;

typedef struct fields {
    value **items;
    size_t count, capacity;
} fields;

/* Those that refer to the heap, with the settled ones first. */
static fields written;
static size_t settled;

/* Of the units that Dynlink has loaded, since nothing says when their initialisers end. */
static fields unwritten;
static struct skiplist loaded_units = SKIPLIST_STATIC_INITIALIZER;

static intnat listed_units;

static void add(fields *list, value *field) {
    list->items = lull_ocaml_make_room(list->items, list->count, &list->capacity, sizeof field);
    list->items[list->count++] = field;
}

/* A unit is an array of static blocks, ended by 0. */
#define EACH_FIELD(field, unit)                                                                    \
    for (const value *block = (unit); *block; block++)                                             \
        for (value * (field) = Op_val(*block); (field) < Op_val(*block) + Wosize_val(*block);      \
             (field)++)

/* A unit that is loaded a second time overwrites its fields. */
void caml_register_dyn_global(void *unit) {
    bool is_reloaded = caml_skiplist_insert(&loaded_units, (uintnat)unit, 0);
    EACH_FIELD (field, unit) {
        if (is_reloaded)
            caml_register_global_root(field);
        else
            add(&unwritten, field);
    }
}

static void list_new_fields(void) {
    for (; listed_units < caml_globals_inited; listed_units++)
        EACH_FIELD (field, caml_globals[listed_units])
            if (is_in_heap(*field)) add(&written, field);
    for (size_t i = unwritten.count; i-- > 0;) {
        value *field = unwritten.items[i];
        if (*field == Val_unit) continue;
        if (is_in_heap(*field)) add(&written, field);
        unwritten.items[i] = unwritten.items[--unwritten.count];
    }
}

static void swap(size_t one, size_t other) {
    value *field = written.items[one];
    written.items[one] = written.items[other];
    written.items[other] = field;
}

void lull_ocaml_visit_modules(const lull_root_visit *visit) {
    list_new_fields();
    size_t first_changed = settled;
    for (size_t i = first_changed; i < written.count; i++)
        if (!show_root(visit, written.items[i]) && visit->scope == LULL_CHANGED_ROOTS)
            swap(i, settled++);
    for (size_t i = first_changed; visit->scope == LULL_ALL_ROOTS && i-- > 0;)
        if (show_root(visit, written.items[i])) swap(i, --settled);
    if (caml_globals[listed_units])
        EACH_FIELD (field, caml_globals[listed_units]) show_root(visit, field);
}
