/* Some of a report's groups, in its order. */
#ifndef LULL_REPORT_SELECTION_H
#define LULL_REPORT_SELECTION_H

#include "report.h"

typedef GPtrArray selection;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(selection, g_ptr_array_unref)

static inline const group *group_at(const selection *self, size_t index) {
    return self->pdata[index];
}

selection *selection_of(const report *whole, size_t first, size_t end);
selection *selection_at_heap(const selection *self, const char *heap);

/* The names of their heaps, from the least. Stock's counts only if there is no other. */
GPtrArray *heaps_of(const selection *self);

bool any_open_loop(const selection *self);

/* Whether it has runs and none failed. The mean of only those that survived would flatter. */
bool is_whole(const group *self);

/* Where the text is in the list, to whose end it is added if need be. The list does not own it. */
guint place_in(GPtrArray *texts, const char *text);

/* The number in an option's value, in MiB for a size and in ms for a time; or NaN. */
typedef struct magnitude {
    double value;
    const char *unit;
} magnitude;

magnitude magnitude_in(const char *text);

/* For g_ptr_array_sort: values by their amounts, and then the others by name. */
int by_magnitude(const void *left, const void *right);

#endif
