#include "memory.h"
#include <glib.h>
#include <math.h>

typedef struct reading {
    double at, mib; /* The time is in slices. */
} reading;

static void add_reading(GArray *readings, const record *run, int64_t at_ns, int64_t bytes) {
    reading added = {(double)at_ns / (run->wall_s * 1e9) * MEMORY_SLICES, (double)bytes / MIB};
    g_array_append_val(readings, added);
}

static int by_time(const void *left, const void *right) {
    const reading *a = left, *b = right;
    return (a->at > b->at) - (a->at < b->at);
}

static GArray *readings_of(const record *run) {
    GArray *readings = g_array_new(false, false, sizeof(reading));
    const pause_table *pauses = &run->pauses;
    for (size_t i = 0; i < pauses->count; i++) {
        /* A pause that began with nothing in use did not look. */
        if (!pauses->used_before[i]) continue;
        add_reading(readings, run, pauses->start_ns[i], pauses->used_before[i]);
        add_reading(readings, run, pauses->start_ns[i] + pauses->ns[i], pauses->used_after[i]);
    }
    for (size_t i = 0; i < run->occupancy.count; i++)
        add_reading(readings, run, run->occupancy.at_ns[i], run->occupancy.used_bytes[i]);
    g_array_sort(readings, by_time);
    return readings;
}

static void add_line(memory_use *use, reading from, reading to) {
    double at = fmax(from.at, 0), end = fmin(to.at, MEMORY_SLICES);
    while (at < end) {
        double next = fmin(floor(at) + 1, end), middle = (at + next) / 2;
        double mib = from.mib + (to.mib - from.mib) * (middle - from.at) / (to.at - from.at);
        use->slices[(size_t)at] += mib * (next - at);
        at = next;
    }
}

memory_use memory_use_of(const record *run) {
    g_autoptr(GArray) readings = readings_of(run);
    memory_use use = {0};
    reading last = {0, readings->len ? g_array_index(readings, reading, 0).mib : NAN};
    use.peak = last.mib;
    for (guint i = 0; i < readings->len; i++) {
        reading next = g_array_index(readings, reading, i);
        add_line(&use, last, next);
        use.peak = fmax(use.peak, next.mib);
        last = next;
    }
    add_line(&use, last, (reading){MEMORY_SLICES, last.mib});
    for (size_t i = 0; i < MEMORY_SLICES; i++) use.mean += use.slices[i] / MEMORY_SLICES;
    return use;
}
