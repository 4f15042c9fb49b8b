#include "leaks/survey.h"
#include "objects/types.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static lull_histogram *new_histogram(lull_thread *thread, size_t count) {
    lull_histogram *fresh = lull_new_result(thread, sizeof *fresh, count, sizeof(lull_type_total));
    if (fresh) *fresh = (lull_histogram){count, (lull_type_total *)(fresh + 1)};
    return fresh;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const lull_type_total *)a)->type, ((const lull_type_total *)b)->type);
}

static int by_bytes(const void *a, const void *b) {
    int64_t first = ((const lull_type_total *)a)->bytes,
            second = ((const lull_type_total *)b)->bytes;
    return first == second ? by_name(a, b) : (first < second) - (first > second);
}

static void drop_empty(lull_histogram *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++)
        if (self->totals[i].objects || self->totals[i].bytes)
            self->totals[kept++] = self->totals[i];
    self->count = kept;
}

static lull_histogram *merged(lull_histogram *self) {
    drop_empty(self);
    qsort(self->totals, self->count, sizeof *self->totals, by_name);
    for (lull_type_total *total = self->totals + 1; total < self->totals + self->count; total++) {
        if (by_name(total - 1, total) != 0) continue;
        total->objects += total[-1].objects;
        total->bytes += total[-1].bytes;
        total[-1].objects = total[-1].bytes = 0;
    }
    drop_empty(self);
    qsort(self->totals, self->count, sizeof *self->totals, by_bytes);
    return self;
}

lull_histogram *lull_histogram_take(lull_mutator *m) {
    const lull_heap *heap = lull_heap_of(m);
    survey live;
    if (!lull_survey_begin(&live, m, NULL)) return NULL;
    lull_histogram *result = new_histogram(lull_thread_of(m), lull_type_count(heap));
    for (const sighting *each = live.sightings; result && each < live.sightings + live.count;
         each++) {
        const lull_type *type = lull_type_at(heap, each->object);
        lull_type_total *total = &result->totals[type - heap->types];
        if (!total->objects++) snprintf(total->type, sizeof total->type, "%s", type->name);
        total->bytes += (int64_t)lull_bytes_of(type, each->object);
    }
    lull_survey_end(&live);
    return result ? merged(result) : NULL;
}

lull_histogram *lull_histogram_growth(const lull_histogram *before, const lull_histogram *after) {
    lull_histogram *result = new_histogram(NULL, before->count + after->count);
    if (!result) return NULL;
    memcpy(result->totals + before->count, after->totals, after->count * sizeof *after->totals);
    for (size_t i = 0; i < before->count; i++) {
        lull_type_total *total = &result->totals[i];
        *total = before->totals[i];
        total->objects = -total->objects;
        total->bytes = -total->bytes;
    }
    return merged(result);
}
