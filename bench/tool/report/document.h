/* A JSON file, parsed into memory that is released all at once. Millions of short-lived numbers
 * would otherwise fragment the C heap, and make each file slower to read than the last. */
#ifndef LULL_REPORT_DOCUMENT_H
#define LULL_REPORT_DOCUMENT_H

#include <jansson.h>

typedef struct document {
    json_t *root; /* Read-only, and no reference into it may outlive it. NULL if it is not JSON. */
    struct chunk *chunks;
} document;

/* Once, before there are threads. */
void documents_prepare(void);

document document_read(int fd, json_error_t *error);
void document_free(document *self);

#endif
