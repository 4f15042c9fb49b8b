/* The table from return addresses to frame descriptors. The runtime probes it too. */
#include "frames.h"
#include <stdlib.h>

frame_descr **caml_frame_descriptors;
uintnat caml_frame_descriptors_mask;

/* Each is a count, and then that many descriptors of varying length. */
static struct {
    intnat **items;
    size_t count, capacity;
} tables;

static size_t descriptor_count;

static frame_descr *descriptor_after(frame_descr *frame) {
    unsigned char *end = (unsigned char *)(frame->live_ofs + frame->num_live);
    unsigned flags = frame->frame_size == ENTERED_FROM_C ? 0 : frame->frame_size;
    size_t sites = flags & HAS_ALLOCATIONS ? *end : 1;
    if (flags & HAS_ALLOCATIONS) end += 1 + sites;
    if (flags & HAS_DEBUG_INFO)
        end = (unsigned char *)((uint32_t *)Align_to(end, uint32_t) + sites);
    return Align_to(end, uintnat);
}

static void enter_descriptors(intnat *table) {
    frame_descr *frame = (frame_descr *)(table + 1);
    for (intnat left = *table; left; left--, frame = descriptor_after(frame))
        *place_of_frame(frame->retaddr) = frame;
}

static void rebuild(void) {
    size_t places = 4;
    while (places < 2 * descriptor_count) places *= 2;
    free((void *)caml_frame_descriptors);
    caml_frame_descriptors = (frame_descr **)calloc(places, sizeof(frame_descr *));
    if (!caml_frame_descriptors) lull_ocaml_abort("no memory for the table of frames");
    caml_frame_descriptors_mask = places - 1;
    for (size_t i = 0; i < tables.count; i++) enter_descriptors(tables.items[i]);
}

static void list_table(intnat *table) {
    tables.items = lull_ocaml_make_room(tables.items, tables.count, &tables.capacity, sizeof table);
    tables.items[tables.count++] = table;
    descriptor_count += (size_t)*table;
}

void caml_init_frame_descriptors(void) {
    for (size_t unit = 0; caml_frametable[unit]; unit++) list_table(caml_frametable[unit]);
    rebuild();
}

void caml_register_frametable(intnat *table) {
    list_table(table);
    if (2 * descriptor_count > caml_frame_descriptors_mask + 1)
        rebuild();
    else
        enter_descriptors(table);
}

void caml_unregister_frametable(intnat *table) {
    for (size_t i = 0; i < tables.count; i++) {
        if (tables.items[i] != table) continue;
        tables.items[i] = tables.items[--tables.count];
        descriptor_count -= (size_t)*table;
        rebuild();
        return;
    }
}
