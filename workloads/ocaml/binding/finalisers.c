/* Gc.finalise and Gc.finalise_last. An entry's note is its function. */
#include "binding.h"
#include "watch_list.h"
#include <caml/callback.h>
#include <caml/finalise.h>

static watch_list with_argument, without_argument;

/* Both columns are strong roots. The last runs first. Values are finalised in the order of their
 * deaths, and those that die together in the reverse order of their registration. */
static watch_list due;

static bool is_running;

/* A finaliser must find the weak pointers cleared that the same marking clears. */
static bool awaits_end_of_marking;

static void schedule(watched entry) {
    lull_ocaml_watch(&due, entry);
    awaits_end_of_marking = true;
}

static void schedule_without_argument(watched entry) {
    lull_ocaml_watch(&due, (watched){Val_unit, entry.note});
}

static void reverse_due(size_t first, size_t end) {
    for (; first + 1 < end; first++, end--) {
        watched entry = due.entries[first];
        due.entries[first] = due.entries[end - 1];
        due.entries[end - 1] = entry;
    }
}

static void put_behind_the_waiting(size_t waiting) {
    if (!waiting || waiting == due.count) return;
    reverse_due(0, waiting);
    reverse_due(waiting, due.count);
    reverse_due(0, due.count);
    due.settled_objects = due.settled_notes = 0;
}

void lull_ocaml_visit_finalisers(const lull_root_visit *visit) {
    size_t waiting = due.count;
    switch (visit->strength) {
    case LULL_STRONG_ROOTS:
        lull_ocaml_visit_notes(&with_argument, visit);
        lull_ocaml_visit_notes(&without_argument, visit);
        lull_ocaml_visit_notes(&due, visit);
        lull_ocaml_visit_watched(&due, visit, NULL);
        break;
    case LULL_FINALIZABLE_ROOTS: lull_ocaml_visit_watched(&with_argument, visit, schedule); break;
    case LULL_WEAK_ROOTS:
        lull_ocaml_visit_watched(&without_argument, visit, schedule_without_argument);
        awaits_end_of_marking &= visit->scope != LULL_ALL_ROOTS;
        break;
    }
    put_behind_the_waiting(waiting);
}

bool lull_ocaml_has_due_finalisers(void) { return due.count && !awaits_end_of_marking; }

static watched take_due(void) {
    watched entry = due.entries[--due.count];
    if (due.settled_objects > due.count) due.settled_objects = due.count;
    if (due.settled_notes > due.count) due.settled_notes = due.count;
    return entry;
}

value caml_final_do_calls_exn(void) {
    while (lull_ocaml_has_due_finalisers() && !is_running) {
        watched entry = take_due();
        is_running = true;
        value result = caml_callback_exn(entry.note, entry.object);
        is_running = false;
        if (Is_exception_result(result)) return result;
    }
    return Val_unit;
}

value caml_final_release(value unit) {
    is_running = false;
    return unit;
}

/* The compiler may copy or bypass a float or a lazy value, so its death would mean nothing. */
static value enrol(watch_list *list, value function, value object) {
    if (!is_in_heap(object) || Tag_val(object) == Lazy_tag || Tag_val(object) == Forward_tag ||
        Tag_val(object) == Double_tag)
        caml_invalid_argument("Gc.finalise");
    lull_ocaml_watch(list, (watched){object, function});
    return Val_unit;
}

value caml_final_register(value function, value object) {
    return enrol(&with_argument, function, object);
}

value caml_final_register_called_without_value(value function, value object) {
    return enrol(&without_argument, function, object);
}
