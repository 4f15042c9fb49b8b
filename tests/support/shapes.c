#include "shapes.h"
#include <stdio.h>
#include <stdlib.h>

/* Several blocks of nodes, which share one rate of survival. */
enum { STRETCH = 2048 };

void *required(void *pointer, const char *complaint) {
    if (pointer) return pointer;
    fprintf(stderr, "%s\n", complaint);
    abort();
}

void register_shapes(scene *s) {
    static const size_t refs[] = {offsetof(node, next), offsetof(node, other)};
    s->node = lull_type_register(s->heap, &(lull_type_spec){"node", sizeof(node), refs, 2}, NULL);
    s->vector = lull_type_register(
        s->heap, &(lull_type_spec){"vector", sizeof(vector), .elements = LULL_REF_ARRAY}, NULL);
    s->blob = lull_type_register(
        s->heap, &(lull_type_spec){"blob", sizeof(blob), .elements = LULL_BYTE_ARRAY}, NULL);
}

void *rooted(const scene *s, int root) { return lull_root_get(&s->roots[root]); }
void set_root(scene *s, int root, lull_ref value) { lull_root_set(s->m, &s->roots[root], value); }

bool is_young(const scene *s, lull_ref object) {
    return lull_kind_at(&s->heap->blocks, object) & LULL_BLOCK_YOUNG;
}

bool is_marked(const scene *s, lull_ref object) { return lull_bitmap_test(s->heap->marks, object); }

static void *allocated(const scene *s, lull_ref object) {
    return required(object, lull_last_error(s->m)->message);
}

static node *numbered(node *n, size_t id) {
    n->id = id;
    n->seal = ~id;
    return n;
}

node *new_node(scene *s, size_t id) {
    return numbered(allocated(s, lull_alloc(s->m, s->node)), id);
}

vector *new_vector(scene *s, size_t length) {
    return allocated(s, lull_alloc_array(s->m, s->vector, length));
}

vector *new_large_vector(scene *s) {
    return new_vector(s, s->heap->blocks.size / sizeof(lull_slot));
}

static unsigned char pattern(size_t index) { return (unsigned char)(index % 251); }

blob *new_blob(scene *s, size_t length) {
    blob *b = allocated(s, lull_alloc_array(s->m, s->blob, length));
    for (size_t i = 0; i < length; i++) b->bytes[i] = pattern(i);
    return b;
}

void make_garbage(scene *s, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(node); i++) new_node(s, 0);
}

bool is_node(lull_ref object, size_t id) {
    const node *n = object;
    return lull_is_object(object) && n->id == id && n->seal == ~id;
}

bool blob_is_intact(const blob *b) {
    for (size_t i = 0; i < b->header.length; i++)
        if (b->bytes[i] != pattern(i)) return false;
    return true;
}

bool list_grow(scene *s, int root, size_t count) {
    for (size_t i = 0; i < count; i++) {
        node *n = lull_alloc(s->m, s->node), *head = rooted(s, root);
        if (!n) return false;
        lull_init(s->m, n, &n->next, head);
        set_root(s, root, numbered(n, head ? head->id + 1 : 1));
    }
    return true;
}

node *list_next(scene *s, node *n) { return lull_load(s->m, &n->next); }

size_t list_length(scene *s, lull_ref head) {
    node *n = head;
    size_t length = n ? n->id : 0;
    for (size_t id = length; id; id--, n = list_next(s, n))
        if (!is_node(n, id)) return SIZE_MAX;
    return n ? SIZE_MAX : length;
}

void assert_list(scene *s, int root, size_t length) {
    assert_int_equal(list_length(s, rooted(s, root)), length);
}

size_t keep_old_list(scene *s, size_t length) {
    assert_true(list_grow(s, KEPT, length));
    collect(s, IN_FULL);
    return length;
}

/* Each stretch keeps one of the two percentages of its nodes. */
static size_t keep_thinned_list(scene *s, size_t heap_percent, unsigned few, unsigned many) {
    keep_old_list(s, s->heap->blocks.capacity / 100 * heap_percent / sizeof(node));
    size_t length = 1;
    unsigned percent = few;
    node *last = rooted(s, KEPT);
    for (node *n = list_next(s, last); n; n = list_next(s, n)) {
        if (n->id % STRETCH == 0) percent = percent == few ? many : few;
        if (random_between(&s->random, 1, 100) > percent) continue;
        lull_store(s->m, last, &last->next, n);
        last = n;
        length++;
    }
    lull_store(s->m, last, &last->next, NULL);
    size_t id = length;
    for (node *n = rooted(s, KEPT); n; n = list_next(s, n)) numbered(n, id--);
    return length;
}

size_t keep_sparse_list(scene *s, size_t heap_percent) {
    return keep_thinned_list(s, heap_percent, 25, 25);
}

size_t keep_uneven_list(scene *s, size_t heap_percent) {
    return keep_thinned_list(s, heap_percent, 10, 75);
}

static void collect_until_unmixed(scene *s) {
    uint64_t first = collections(s).mixed, before;
    do {
        before = collections(s).mixed;
        lull_collect(s->m, LULL_COLLECT_YOUNG);
    } while (collections(s).mixed > before);
    assert_int_equal(before > first, is_g1(s));
}

void collect(scene *s, collection_way way) {
    lull_collection_counts before = collections(s);
    if (way == IN_CYCLE) {
        run_cycle(s);
    } else if (way == IN_MIXED) {
        collect_until_unmixed(s);
    } else {
        lull_collect(s->m, way == IN_FULL ? LULL_COLLECT_FULL : LULL_COLLECT_YOUNG);
        if (way == IN_YOUNG) assert_int_equal(collections(s).young, before.young + 1);
    }
    assert_int_equal(collections(s).full, before.full + (way == IN_FULL));
}
