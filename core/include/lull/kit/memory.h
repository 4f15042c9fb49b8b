/* Memory outside the object heap. All of it is zeroed, and is given back with the heap, so a
 * collector needs no code to free it. A call that fails returns NULL or false and sets errno. */
#ifndef LULL_KIT_MEMORY_H
#define LULL_KIT_MEMORY_H

#include <lull/kit/base.h>

/* Aligned to a cache line, from the jemalloc arena of the calling thread's NUMA node. */
void *lull_metadata_new(lull_heap *heap, size_t bytes);
void lull_metadata_free(void *memory);

/* A side table: address space whose pages cost nothing until they are touched. For use
 * while the heap is being created. */
void *lull_table_new(lull_heap *heap, size_t bytes);

/* For a table that has a byte for each `scale` of the heap and is read at random: gives it the huge
 * pages and the pretouching that the heap has. While the heap is being created. */
void lull_table_use_densely(const lull_heap *heap, void *table, size_t scale);

/* Zeroes a whole table and gives its pages back. */
void lull_table_wipe(void *table, size_t bytes);

/* Clean-ups run newest first, when no thread is left. */
bool lull_at_destroy(lull_heap *heap, void (*clean_up)(void *), void *argument);

/* Tell AddressSanitizer which parts of the heap hold no object. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define LULL_ADDRESS_SANITIZER
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(LULL_ADDRESS_SANITIZER)
#include <sanitizer/asan_interface.h>
#define LULL_DECLARE_FREE(start, bytes) __asan_poison_memory_region((start), (bytes))
#define LULL_DECLARE_USED(start, bytes) __asan_unpoison_memory_region((start), (bytes))
#else
#define LULL_DECLARE_FREE(start, bytes) ((void)(start), (void)(bytes))
#define LULL_DECLARE_USED(start, bytes) ((void)(start), (void)(bytes))
#endif

#endif
