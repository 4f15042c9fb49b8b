/* The system refuses each mapping, thread and piece of metadata in turn; and heaps leave nothing.
 */
#include "support/shapes.h"
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static __thread long calls_until_refusal;

/* Only the library's own calls: jemalloc would give up for good. */
static bool refuses(const void *caller) {
    Dl_info from;
    return calls_until_refusal > 0 && dladdr(caller, &from) && strstr(from.dli_fname, "liblull") &&
           --calls_until_refusal == 0;
}

#define REAL(name) ((__typeof__(name) *)(uintptr_t)dlsym(RTLD_NEXT, #name))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void *mmap(void *at, size_t bytes, int protection, int flags, int file, off_t offset) {
    if (!refuses(__builtin_return_address(0)))
        return (void *)syscall(SYS_mmap, at, bytes, protection, flags, file, offset);
    errno = ENOMEM;
    return MAP_FAILED;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
    return refuses(__builtin_return_address(0))
               ? EAGAIN
               : REAL(pthread_create)(thread, attributes, run, argument);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

void *mallocx(size_t bytes, int flags);
void *mallocx(size_t bytes, int flags) {
    return refuses(__builtin_return_address(0)) ? NULL : REAL(mallocx)(bytes, flags);
}

static size_t entries_in(const char *path) {
    DIR *folder = required(opendir(path), "cannot read /proc");
    size_t count = 0;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static size_t mapped_pages(void) {
    FILE *file = required(fopen("/proc/self/statm", "re"), "cannot read /proc");
    char line[128] = "";
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return strtoul(line, NULL, 10);
}

/* Each call either works or says why not. */
static void use(lull_heap *heap, lull_error *error) {
    static const lull_type_spec spec = {"blob", sizeof(lull_array_header),
                                        .elements = LULL_BYTE_ARRAY};
    lull_mutator *m = lull_attach(heap, error);
    const lull_type *type = m ? lull_type_register(heap, &spec, error) : NULL;
    if (type && lull_start_finalizer_thread(heap, error)) {
        lull_ref loader = lull_loader_new(m, 1, NULL, NULL);
        bool defined = loader && lull_loader_define(m, loader, &spec);
        lull_histogram *live =
            defined && lull_alloc_array(m, type, 100) ? lull_histogram_take(m) : NULL;
        if (!live) *error = *lull_last_error(m);
        if (live) lull_verify(m, error);
        free(live);
    }
    long left = calls_until_refusal;
    calls_until_refusal = 0;
    if (m) assert_true(lull_verify(m, NULL));
    if (m) lull_detach(m);
    calls_until_refusal = left;
}

static void every_refusal_is_an_error_and_leaves_nothing_behind(void **state) {
    (void)state;
    size_t threads = entries_in("/proc/self/task");
    for (const lull_collector *const *each = lull_collectors(); *each; each++) {
        long nth = 0, errors = 0;
        do {
            lull_error error = {LULL_OK};
            calls_until_refusal = ++nth;
            lull_heap *heap = lull_heap_create(*each, "heap=4m", &error);
            assert_true(!heap || calls_until_refusal);
            if (heap) use(heap, &error);
            assert_true(heap || error.status == LULL_SYSTEM);
            assert_int_not_equal(error.status, LULL_CORRUPT);
            assert_true(lull_heap_destroy(heap, NULL));
            errors += error.status != LULL_OK;
        } while (!calls_until_refusal);
        calls_until_refusal = 0;
        /* Not all: a thread does without a cache, and a refused cell brings on a collection. */
        assert_in_range(errors, 20, nth - 1);
    }
    for (unsigned turns = 0; entries_in("/proc/self/task") > threads && turns < PATIENCE;)
        lull_relax(&turns);
    assert_int_equal(entries_in("/proc/self/task"), threads);
}

static void create_and_destroy(unsigned count) {
    for (const lull_collector *const *each = lull_collectors(); count; count--) {
        lull_error error = {LULL_OK};
        lull_heap *heap = required(lull_heap_create(*each, "heap=1m", &error), error.message);
        if (count % 16 == 0) use(heap, &error);
        assert_int_equal(error.status, LULL_OK);
        assert_true(lull_heap_destroy(heap, NULL));
        if (!*++each) each = lull_collectors();
    }
}

static void ten_thousand_heaps_leak_nothing(void **state) {
    (void)state;
    create_and_destroy(400);
    size_t pages = mapped_pages(), files = entries_in("/proc/self/fd"),
           threads = entries_in("/proc/self/task");
    create_and_destroy(10000);
    assert_in_range(mapped_pages(), 0, pages + 5000);
    assert_int_equal(entries_in("/proc/self/fd"), files);
    assert_in_range(entries_in("/proc/self/task"), 0, threads + 2); /* The last may be exiting. */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_refusal_is_an_error_and_leaves_nothing_behind),
        cmocka_unit_test(ten_thousand_heaps_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
