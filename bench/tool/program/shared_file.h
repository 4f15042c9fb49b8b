/* A file in memory that a program opens by its path, so that it inherits no descriptor. */
#ifndef LULL_PROGRAM_SHARED_FILE_H
#define LULL_PROGRAM_SHARED_FILE_H

#include <stddef.h>

typedef struct shared_file {
    int fd;
    char path[48];
} shared_file;

/* Zeroed, and taking no memory until it is written. Dies on failure. */
shared_file shared_file_new(const char *name, size_t bytes);

#endif
