/* Sweep files. A refusal ends the tool, so here the linker turns it into a jump. */
#include "fuzz.h"
#include "tool/sweep/request.h"
#include <setjmp.h>
#include <sys/mman.h>
#include <unistd.h>

static jmp_buf refused;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's name for it.
_Noreturn void __wrap_quit(int status, const char *format, ...);
void __wrap_quit(int status, const char *format, ...) {
    g_assert(status == EXIT_USAGE && *format);
    longjmp(refused, 1);
}
// NOLINTEND(bugprone-reserved-identifier)

static void read_file(request *typed, const char *path) {
    if (!setjmp(refused)) request_add_file(typed, path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct argp_option texts[] = {{"collectors"}, {"out"}, {0}};
    static const lull_option numbers[] = {{0}};
    static const syntax rules = {.texts = texts, .numbers = numbers};
    int file = memfd_create("sweep", 0);
    g_assert(write(file, data, size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    request typed = {&rules, NULL, json_object(), json_object()};
    read_file(&typed, path);
    request_clear(&typed);
    close(file);
    return 0;
}
