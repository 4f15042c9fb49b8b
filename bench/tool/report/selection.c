#include "selection.h"
#include <math.h>
#include <string.h>

selection *selection_of(const report *whole, size_t first, size_t end) {
    selection *chosen = g_ptr_array_new();
    for (size_t i = first; i < end; i++) g_ptr_array_add(chosen, whole->groups[i]);
    return chosen;
}

selection *selection_at_heap(const selection *self, const char *heap) {
    selection *chosen = g_ptr_array_new();
    for (guint i = 0; i < self->len; i++)
        if (is_at_heap(group_at(self, i), heap)) g_ptr_array_add(chosen, self->pdata[i]);
    return chosen;
}

guint place_in(GPtrArray *texts, const char *text) {
    guint place = texts->len;
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, &place))
        g_ptr_array_add(texts, (char *)text);
    return place;
}

GPtrArray *heaps_of(const selection *self) {
    GPtrArray *heaps = g_ptr_array_new();
    for (guint i = 0; i < self->len; i++)
        if (!is_of_stock(group_at(self, i))) place_in(heaps, group_at(self, i)->heap);
    if (!heaps->len && self->len) place_in(heaps, group_at(self, 0)->heap);
    g_ptr_array_sort(heaps, by_magnitude);
    return heaps;
}

bool any_open_loop(const selection *self) {
    for (guint i = 0; i < self->len; i++)
        if (group_at(self, i)->open_loop) return true;
    return false;
}

bool is_whole(const group *self) { return self->runs && !self->failed; }

magnitude magnitude_in(const char *text) {
    static const struct {
        const char *suffix;
        magnitude one;
    } units[] = {{"", {1, ""}},
                 {"%", {1, "%"}},
                 {"x", {1, "times the peak live data"}},
                 {"xmin", {1, "times the minimum heap"}},
                 {"B", {1 / MIB, "MiB"}},
                 {"K", {1024 / MIB, "MiB"}},
                 {"M", {1, "MiB"}},
                 {"G", {1024, "MiB"}},
                 {"T", {MIB, "MiB"}},
                 {"ns", {1e-6, "ms"}},
                 {"us", {1e-3, "ms"}},
                 {"ms", {1, "ms"}},
                 {"s", {1e3, "ms"}}};
    char *suffix;
    double number = g_ascii_strtod(text, &suffix);
    for (size_t i = 0; suffix != text && fabs(number) < 1e30 && i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(suffix, units[i].suffix))
            return (magnitude){number * units[i].one.value, units[i].one.unit};
    return (magnitude){NAN, "~"};
}

int by_magnitude(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    magnitude x = magnitude_in(a), y = magnitude_in(b);
    int order = strcmp(x.unit, y.unit);
    if (!order) order = (x.value > y.value) - (x.value < y.value);
    return order ? order : strverscmp(a, b);
}
