#include "shelf.h"
#include "detail.h"
#include <stdlib.h>
#include <sys/param.h>

/* Histories stay in memory until the page is written, so the more files, the less of each. */
enum { FILES_PER_STEP = 250, SPARSEST = 5, MOST_FILES_KEPT_WHOLE = 2000 };

static void keep_mapped_and_worst(history_shelf *self) {
    size_t mapped = 0, worst = 0, kept = 0;
    while (mapped < self->count && !self->runs[mapped].cells) mapped++;
    for (size_t i = 1; i < self->count; i++)
        if (self->runs[i].longest_ns > self->runs[worst].longest_ns) worst = i;
    for (size_t i = 0; i < self->count; i++) {
        if (i == mapped || i == worst)
            self->runs[kept++] = self->runs[i];
        else
            history_free(&self->runs[i]);
    }
    self->count = kept;
}

void history_shelf_add(history_shelf *self, const record *run, size_t files) {
    size_t sparseness = MIN(1 + files / FILES_PER_STEP, (size_t)SPARSEST);
    self->runs = must_have(reallocarray(self->runs, self->count + 1, sizeof(history)));
    self->runs[self->count++] = history_of(run, FULL_DETAIL / sparseness);
    if (files > MOST_FILES_KEPT_WHOLE) keep_mapped_and_worst(self);
}

void history_shelf_free(history_shelf *self) {
    while (self->count) history_free(&self->runs[--self->count]);
    free(self->runs);
}
