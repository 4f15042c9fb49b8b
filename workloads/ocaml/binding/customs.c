/* Finalising custom blocks. A finaliser may be slow, and expects the runtime's lock, so a dead
 * block is copied out of the heap and finalised once the mutator runs again. */
#include "watch_list.h"
#include <caml/custom.h>
#include <caml/memprof.h>
#include <string.h>

/* The runtime appends each short custom block that it makes to this. */
static struct caml_custom_elt arrivals[256];
static struct caml_custom_table arrivals_table = {
    .base = arrivals, .ptr = arrivals, .limit = arrivals + sizeof arrivals / sizeof *arrivals};

static watch_list living;

static struct {
    value *words;
    size_t count, capacity;
} dead;

void caml_alloc_minor_tables(void) { Caml_state->custom_table = &arrivals_table; }

void lull_ocaml_watch_custom(value block) { lull_ocaml_watch(&living, (watched){block}); }

void caml_realloc_custom_table(struct caml_custom_table *table) {
    for (const struct caml_custom_elt *each = table->base; each < table->ptr; each++) {
        if (Custom_ops_val(each->block)->finalize) lull_ocaml_watch_custom(each->block);
        if (each->mem) lull_ocaml_burden(each->block, each->mem, each->max);
    }
    table->ptr = table->base;
}

static bool has_finaliser(value block) {
    return Tag_val(block) == Custom_tag && Custom_ops_val(block) && Custom_ops_val(block)->finalize;
}

static void copy_out(watched entry) {
    if (!has_finaliser(entry.object)) return;
    size_t words = Whsize_val(entry.object);
    dead.words =
        lull_ocaml_make_room(dead.words, dead.count + words, &dead.capacity, sizeof(value));
    memcpy(&dead.words[dead.count], Hp_val(entry.object), Bsize_wsize(words));
    dead.count += words;
}

void lull_ocaml_visit_customs(const lull_root_visit *visit) {
    caml_realloc_custom_table(&arrivals_table);
    lull_ocaml_visit_watched(&living, visit, copy_out);
}

void lull_ocaml_finalise_dead_customs(void) {
    for (size_t at = 0; at < dead.count; at += Whsize_hd((header_t)dead.words[at])) {
        value block = Val_hp(&dead.words[at]);
        Custom_ops_val(block)->finalize(block);
    }
    dead.count = 0;
}

void lull_ocaml_finalise_all_customs(void) {
    caml_realloc_custom_table(&arrivals_table);
    for (size_t i = 0; i < living.count; i++) copy_out(living.entries[i]);
    living.count = living.settled_objects = 0;
    lull_ocaml_finalise_dead_customs();
}
