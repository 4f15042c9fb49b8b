#include "shared_file.h"
#include "tool/sweep/support.h"
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

shared_file shared_file_new(const char *name, size_t bytes) {
    shared_file file = {must_succeed(memfd_create(name, MFD_CLOEXEC))};
    must_succeed(ftruncate(file.fd, (off_t)bytes));
    snprintf(file.path, sizeof file.path, "/proc/%d/fd/%d", getpid(), file.fd);
    return file;
}
