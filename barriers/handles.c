/* Globals, handles and pins. They live here because writing one takes a barrier. */
#include <lull/access.h>
#include <lull/handles.h>
#include <lull/kit/heap.h>

static lull_slot *extend(lull_mutator *m, lull_root_table *table, size_t count, const char *what) {
    if (count > table->capacity - table->used) {
        lull_fail(&lull_thread_of(m)->error, LULL_OUT_OF_MEMORY, "a heap holds at most %zu %s",
                  table->capacity, what);
        return NULL;
    }
    lull_slot *first = table->slots + table->used;
    LULL_SET(table->used, table->used + count);
    return first;
}

lull_slot *lull_globals_new(lull_mutator *m, size_t count) {
    lull_root_table *table = &lull_heap_of(m)->root_tables[LULL_GLOBALS];
    lull_lock_take(&table->lock);
    lull_slot *first = extend(m, table, count, "globals");
    lull_lock_drop(&table->lock);
    return first;
}

lull_slot *lull_handle_new(lull_mutator *m, lull_ref value) {
    lull_root_table *table = &lull_heap_of(m)->root_tables[LULL_HANDLES];
    lull_lock_take(&table->lock);
    lull_slot *handle = table->free;
    if (handle)
        table->free = (lull_slot *)lull_immediate_value(lull_slot_read(handle));
    else
        handle = extend(m, table, 1, "handles and pins");
    lull_lock_drop(&table->lock);
    if (handle) lull_store(m, NULL, handle, value);
    return handle;
}

void lull_handle_free(lull_mutator *m, lull_slot *handle) {
    if (!handle) return;
    lull_root_table *table = &lull_heap_of(m)->root_tables[LULL_HANDLES];
    lull_lock_take(&table->lock);
    lull_store(m, NULL, handle, lull_immediate((intptr_t)table->free));
    table->free = handle;
    lull_lock_drop(&table->lock);
}

/* A pin is a handle, to keep the object alive, and a count on its block, which pauses read. */
static void count_pin(lull_mutator *m, lull_ref object, int change) {
    if (lull_is_object(object))
        LULL_ADD(lull_block_at(&lull_heap_of(m)->blocks, object)->pins, (uint32_t)change);
}

lull_pinned *lull_pin(lull_mutator *m, lull_ref object) {
    lull_slot *handle = lull_handle_new(m, object);
    if (!handle) return NULL;
    count_pin(m, object, 1);
    lull_bitmap_set(lull_heap_of(m)->pin_handles, handle, sizeof *handle, true);
    return (lull_pinned *)handle;
}

void lull_unpin(lull_mutator *m, lull_pinned *pin) {
    if (!pin) return;
    count_pin(m, lull_load(m, (lull_slot *)pin), -1);
    __atomic_fetch_and(lull_bitmap_word(lull_heap_of(m)->pin_handles, pin),
                       ~(UINT64_C(1) << lull_bitmap_bit(pin)), __ATOMIC_RELAXED);
    lull_handle_free(m, (lull_slot *)pin);
}
