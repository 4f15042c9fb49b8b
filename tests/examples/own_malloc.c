/* lull keeps its metadata in jemalloc, but a host's malloc must stay the C library's. */
#include <lull/lull.h>
#include <malloc.h>
#include <stdlib.h>

int main(void) {
    enum { BYTES = 50000 };
    lull_heap *heap = lull_heap_create(lull_collectors()[0], "heap=1m", NULL);
    size_t before = mallinfo2().uordblks;
    void *volatile memory = malloc(BYTES);
    bool counted_by_libc = mallinfo2().uordblks >= before + BYTES;
    free(memory);
    return !(heap && counted_by_libc && lull_heap_destroy(heap, NULL));
}
