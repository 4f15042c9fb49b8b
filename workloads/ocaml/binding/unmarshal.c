/* Memory for Marshal. The runtime asks for one string, and carves it into objects. No small object
 * may cross the end of one of lull's blocks, so a long string is given from outside the heap, and
 * its objects are moved in afterwards, a piece at a time. */
#include "binding.h"
#include <caml/address_class.h>
#include <caml/custom.h>
#include <caml/freelist.h>
#include <caml/memprof.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* So that a huge image is not in memory twice. */
#define RELEASED_AT_ONCE ((uintptr_t)4 << 20)

/* Objects that stay together. `room_bytes` is 0 unless the piece starts a room. */
typedef struct piece {
    char *from, *to;
    size_t bytes, room_bytes;
} piece;

static struct {
    piece *items;
    size_t count, capacity;
} pieces;

static char *staging;

/* A read that fails leaves its staging for the next to free. */
value caml_alloc_shr_no_track_noexc(mlsize_t fields, tag_t tag) {
    header_t header = Make_header(fields, tag, 0);
    if (tag != String_tag || Bhsize_wosize(fields) <= lull_ocaml.geometry.largest_small_object)
        return lull_ocaml_allocate(header);
    free(staging);
    staging =
        Bhsize_wosize(fields) <= lull_ocaml.geometry.bytes ? malloc(Bhsize_wosize(fields)) : NULL;
    if (!staging) return 0;
    *(header_t *)staging = header;
    return Val_hp(staging);
}

static piece *add_piece(char *from, char *to) {
    pieces.items =
        lull_ocaml_make_room(pieces.items, pieces.count, &pieces.capacity, sizeof(piece));
    pieces.items[pieces.count] = (piece){from, to};
    return &pieces.items[pieces.count++];
}

/* Returns false if the heap has no room for all of them. */
static bool plan(lull_mutator *m, const char *end) {
    const lull_heap_geometry *heap = &lull_ocaml.geometry;
    size_t open = SIZE_MAX; /* The piece that starts the room for small objects. */
    bool continues = false;
    for (char *object = staging; object < end;) {
        size_t bytes = Bhsize_hp(object);
        bool is_large = bytes > heap->largest_small_object;
        size_t first = open;
        if (is_large || open == SIZE_MAX ||
            pieces.items[open].room_bytes + bytes > heap->block_bytes) {
            char *room = lull_room_take(m, bytes);
            if (!room) return false;
            first = pieces.count;
            add_piece(object, room);
            if (!is_large) open = first;
        } else if (!continues) {
            add_piece(object, pieces.items[open].to + pieces.items[open].room_bytes);
        }
        pieces.items[first].room_bytes += bytes;
        pieces.items[pieces.count - 1].bytes += bytes;
        continues = !is_large;
        object += bytes;
    }
    return true;
}

static const piece *piece_holding(uintptr_t address) {
    const piece *first = pieces.items;
    for (size_t count = pieces.count; count > 1; count -= count / 2)
        if ((uintptr_t)first[count / 2].from <= address) first += count / 2;
    return first;
}

LULL_INLINE value relocated(value v, const piece *likely, size_t image_bytes) {
    if (Is_long(v) || (uintptr_t)v - (uintptr_t)staging >= image_bytes) return v;
    if ((uintptr_t)v - (uintptr_t)likely->from >= likely->bytes)
        likely = piece_holding((uintptr_t)v);
    return (value)(likely->to + ((char *)v - likely->from));
}

static void watch_if_finalised(value block) {
    if (Tag_val(block) == Custom_tag && Custom_ops_val(block)->finalize)
        lull_ocaml_watch_custom(block);
}

static void move_in(const piece *moved, size_t image_bytes) {
    memcpy(moved->to, moved->from, moved->bytes);
    for (char *object = moved->to; object < moved->to + moved->bytes; object += Bhsize_hp(object)) {
        value block = Val_hp(object);
        watch_if_finalised(block);
        for (mlsize_t i = Tag_val(block) < No_scan_tag ? Wosize_val(block) : 0; i-- > 0;)
            Field(block, i) = relocated(Field(block, i), moved, image_bytes);
    }
}

static void move_all_in(size_t image_bytes) {
    uintptr_t released = ((uintptr_t)staging + RELEASED_AT_ONCE) & -RELEASED_AT_ONCE;
    for (const piece *each = pieces.items; each < pieces.items + pieces.count; each++) {
        move_in(each, image_bytes);
        for (; released + RELEASED_AT_ONCE <= (uintptr_t)each->from + each->bytes;
             released += RELEASED_AT_ONCE)
            madvise((void *)released, RELEASED_AT_ONCE, MADV_DONTNEED);
    }
    /* The caller's one root is the result. */
    value *result = Caml_state->local_roots->tables[0];
    *result = relocated(*result, pieces.items, image_bytes);
    lull_ocaml.old_born_words += (double)Wsize_bsize(image_bytes);
}

static void adopt_staging(const char *end) {
    lull_mutator *m = lull_ocaml_suspend();
    bool fits = plan(m, end);
    if (fits) move_all_in((size_t)(end - staging));
    for (const piece *each = pieces.items; each < pieces.items + pieces.count; each++) {
        if (each->room_bytes && fits) lull_room_adopt(m, each->to, each->room_bytes);
        if (each->room_bytes && !fits) lull_room_abandon(m, each->to);
    }
    pieces.count = 0;
    free(staging);
    staging = NULL;
    lull_ocaml_resume();
    if (!fits) caml_raise_out_of_memory();
}

/* The runtime calls this at the end of each read that succeeds. */
void caml_memprof_track_interned(header_t *first, header_t *end) {
    if ((char *)first == staging)
        adopt_staging((char *)end);
    else if (!Is_young(Val_hp(first))) /* The runtime has listed a young one's custom blocks. */
        for (; first < end; first += Whsize_hp(first)) watch_if_finalised(Val_hp(first));
}

/* For an image of more than 2^54 words, the runtime would add a chunk of its own to the heap.
 * It gets none, so it never comes to the rest. */
char *caml_alloc_for_heap(asize_t bytes) {
    (void)bytes;
    return NULL;
}

void caml_free_for_heap(char *chunk) { (void)chunk; }

int caml_add_to_heap(char *chunk) {
    (void)chunk;
    return -1;
}

color_t caml_allocation_color(void *header) {
    (void)header;
    return Caml_white;
}

void (*caml_fl_p_make_free_blocks)(value *, mlsize_t, int, int);
