/* Objects and structures that can tell whether they are intact. `root` is one of a scene's roots.
 * Any mutator may call these, except where it says that they assert. */
#ifndef LULL_TESTS_SHAPES_H
#define LULL_TESTS_SHAPES_H

#include "scene.h"

typedef struct node {
    lull_header header;
    lull_slot next, other;
    size_t id, seal;
} node;

typedef struct vector {
    lull_array_header header;
    lull_slot items[];
} vector;

typedef struct blob {
    lull_array_header header;
    unsigned char bytes[];
} blob;

/* Returns `pointer`, or aborts with `complaint` if it is NULL. */
void *required(void *pointer, const char *complaint) __attribute__((returns_nonnull));

void register_shapes(scene *s);

void *rooted(const scene *s, int root);
void set_root(scene *s, int root, lull_ref value);
bool is_young(const scene *s, lull_ref object);
bool is_marked(const scene *s, lull_ref object);

/* These abort if the heap is full. */
node *new_node(scene *s, size_t id);
vector *new_vector(scene *s, size_t length);
vector *new_large_vector(scene *s);
blob *new_blob(scene *s, size_t length);
void make_garbage(scene *s, size_t bytes);

bool is_node(lull_ref object, size_t id);
bool blob_is_intact(const blob *b);

/* A list is nodes linked by `next`, whose ids count down to 1. False if the heap is full. */
bool list_grow(scene *s, int root, size_t count);
node *list_next(scene *s, node *n);

/* SIZE_MAX if it is damaged. */
size_t list_length(scene *s, lull_ref head);

/* Asserts that the list is undamaged and has this length. */
void assert_list(scene *s, int root, size_t length);

/* These three build the list in KEPT, make it old, and return its length. A sparse list leaves
 * garbage in each of its blocks; an uneven one leaves much in some and little in the others. */
size_t keep_old_list(scene *s, size_t length);
size_t keep_sparse_list(scene *s, size_t heap_percent);
size_t keep_uneven_list(scene *s, size_t heap_percent);

typedef enum collection_way { IN_YOUNG, IN_CYCLE, IN_MIXED, IN_FULL, WAYS } collection_way;

/* Asserts that it happened. IN_MIXED follows IN_CYCLE over a sparse list, and runs all of g1's
 * mixed collections, or one young collection of cms's. */
void collect(scene *s, collection_way way);

#endif
