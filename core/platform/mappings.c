#include "platform/machine/machine.h"
#include "platform/platform.h"
#include <lull/kit/memory.h>
#include <lull/kit/scheduler.h>
#include <sys/mman.h>

void *lull_map(size_t bytes) {
    void *hint = lull_thread_scheduler ? lull_thread_scheduler->place(bytes) : NULL;
    void *start = mmap(hint, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return NULL;
    /* Most mappings are sparse, and a huge page for each would dwarf a small heap. */
    madvise(start, bytes, MADV_NOHUGEPAGE);
    return start;
}

void lull_table_wipe(void *table, size_t bytes) {
    /* The kernel would round the length up, and refuses if the host has locked its memory. */
    size_t wiped = bytes - bytes % lull_page_bytes();
    if (madvise(table, wiped, MADV_DONTNEED)) wiped = 0;
    __builtin_memset((char *)table + wiped, 0, bytes - wiped);
}
