#include "document.h"
#include "tool/tool.h"
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define CHUNK_WORDS ((size_t)1 << 15)

struct chunk {
    struct chunk *next;
    size_t used, capacity;
    uint64_t words[];
};

static _Thread_local document *being_read;

static void *allocate(size_t bytes) {
    if (!being_read) return malloc(bytes);
    size_t words = howmany(bytes, sizeof(uint64_t));
    struct chunk *chunk = being_read->chunks;
    if (!chunk || chunk->used + words > chunk->capacity) {
        size_t capacity = MAX(words, CHUNK_WORDS);
        chunk = must_have(malloc(sizeof *chunk + capacity * sizeof(uint64_t)));
        *chunk = (struct chunk){being_read->chunks, 0, capacity};
        being_read->chunks = chunk;
    }
    chunk->used += words;
    return chunk->words + chunk->used - words;
}

static void release(void *memory) {
    if (!being_read) free(memory);
}

void documents_prepare(void) { json_set_alloc_funcs(allocate, release); }

static size_t read_some(void *buffer, size_t bytes, void *fd) {
    return (size_t)read(*(int *)fd, buffer, bytes);
}

document document_read(int fd, json_error_t *error) {
    document self = {0};
    being_read = &self;
    self.root = json_load_callback(read_some, &fd, 0, error);
    being_read = NULL;
    return self;
}

void document_free(document *self) {
    for (struct chunk *next; self->chunks; self->chunks = next) {
        next = self->chunks->next;
        free(self->chunks);
    }
}
