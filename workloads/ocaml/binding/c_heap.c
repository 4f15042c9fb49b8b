/* The runtime's wrappers of malloc. With a pool, caml_shutdown frees what is left. */
#include "binding.h"
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

typedef struct pooled {
    struct pooled *next, *previous;
} pooled;

static pooled pool; /* A ring, while there is a pool. */
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;

void caml_stat_create_pool(void) { pool = (pooled){&pool, &pool}; }

static bool has_pool(void) { return __atomic_load_n(&pool.next, __ATOMIC_RELAXED); }

void caml_stat_destroy_pool(void) {
    for (pooled *each = pool.next, *next = NULL; each && each != &pool; each = next) {
        next = each->next;
        free(each);
    }
    pool.next = NULL;
}

static void *enter_pool(pooled *block) {
    pthread_mutex_lock(&pool_lock);
    *block = (pooled){pool.next, &pool};
    block->next->previous = pool.next = block;
    pthread_mutex_unlock(&pool_lock);
    return block + 1;
}

static pooled *leave_pool(void *memory) {
    if (!memory) return NULL;
    pooled *block = (pooled *)memory - 1;
    pthread_mutex_lock(&pool_lock);
    block->previous->next = block->next;
    block->next->previous = block->previous;
    pthread_mutex_unlock(&pool_lock);
    return block;
}

void *caml_stat_resize_noexc(void *memory, asize_t bytes) {
    if (!has_pool()) return realloc(memory, bytes);
    if (bytes > PTRDIFF_MAX) return NULL;
    pooled *before = leave_pool(memory), *after = realloc(before, sizeof(pooled) + bytes);
    if (after) return enter_pool(after);
    if (before) enter_pool(before);
    return NULL;
}

void caml_stat_free(void *memory) { free(has_pool() ? leave_pool(memory) : memory); }

void *caml_stat_alloc_noexc(asize_t bytes) { return caml_stat_resize_noexc(NULL, bytes); }

void *caml_stat_calloc_noexc(asize_t count, asize_t item_bytes) {
    if (!has_pool()) return calloc(count, item_bytes);
    size_t bytes = 0;
    void *memory =
        __builtin_mul_overflow(count, item_bytes, &bytes) ? NULL : caml_stat_alloc_noexc(bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

/* The result plus `offset` is the start of a page. */
void *caml_stat_alloc_aligned_noexc(asize_t bytes, int offset, void **whole) {
    *whole = bytes <= PTRDIFF_MAX ? caml_stat_alloc_noexc(bytes + Page_size) : NULL;
    if (!*whole) return NULL;
    return (char *)*whole + (-((uintptr_t)*whole + (uintptr_t)offset) & (Page_size - 1));
}

char *caml_stat_strdup_noexc(const char *text) {
    char *copy = caml_stat_alloc_noexc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static void *or_raise(void *memory, asize_t bytes) {
    if (!memory && bytes) caml_raise_out_of_memory();
    return memory;
}

void *caml_stat_alloc(asize_t bytes) { return or_raise(caml_stat_alloc_noexc(bytes), bytes); }

void *caml_stat_resize(void *memory, asize_t bytes) {
    return or_raise(caml_stat_resize_noexc(memory, bytes), bytes);
}

void *caml_stat_alloc_aligned(asize_t bytes, int offset, void **whole) {
    return or_raise(caml_stat_alloc_aligned_noexc(bytes, offset, whole), bytes);
}

char *caml_stat_strdup(const char *text) { return or_raise(caml_stat_strdup_noexc(text), 1); }

char *caml_stat_strconcat(int count, ...) {
    va_list measured, copied;
    va_start(measured, count);
    va_copy(copied, measured);
    size_t length = 0;
    for (int i = 0; i < count; i++) length += strlen(va_arg(measured, const char *));
    char *joined = caml_stat_alloc_noexc(length + 1), *end = joined;
    if (joined) *joined = '\0';
    for (int i = 0; joined && i < count; i++) end = stpcpy(end, va_arg(copied, const char *));
    va_end(measured);
    va_end(copied);
    return or_raise(joined, 1);
}

void *lull_ocaml_make_room(void *items, size_t count, size_t *capacity, size_t item_bytes) {
    if (count < *capacity) return items;
    *capacity = 2 * count + 16;
    items = reallocarray(items, *capacity, item_bytes);
    if (!items) lull_ocaml_abort("no memory for the lists of roots");
    return items;
}
