/* The "timeline" of a result: every event of the timed part, as columns of integers. */
#include "result.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct columns {
    const run_result *result;
    json_t *names, *name_numbers, *thread_numbers;
    json_t *pauses, *phases, *stalls, *concurrent, *changes, *chosen;
    size_t pause_count;
    uint64_t last_pause_ns;
    lull_map_details map;
} columns;

static json_t *table_of(const char *const *keys) {
    json_t *table = must_have(json_object());
    for (; *keys; keys++) json_object_set_new(table, *keys, json_array());
    return table;
}

#define TABLE_OF(...) table_of((const char *const[]){__VA_ARGS__, NULL})

/* jansson keeps an object's members in order. */
static void add_row(json_t *table, const json_int_t *values, size_t count) {
    void *column = json_object_iter(table);
    for (size_t i = 0; i < count; i++, column = json_object_iter_next(table, column))
        json_array_append_new(json_object_iter_value(column), json_integer(values[i]));
}

#define ADD_ROW(table, ...)                                                                        \
    do {                                                                                           \
        const json_int_t row[] = {__VA_ARGS__};                                                    \
        add_row(table, row, sizeof row / sizeof *row);                                             \
    } while (0)
#define INT(value) ((json_int_t)(value))

/* Numbers each key in the order of its first coming. */
static json_int_t number_of(json_t *numbers, const char *key) {
    if (!json_object_get(numbers, key))
        json_object_set_new_nocheck(numbers, key, json_integer(INT(json_object_size(numbers))));
    return json_integer_value(json_object_get(numbers, key));
}

static json_int_t name_number(columns *self, const char *name) {
    json_int_t number = number_of(self->name_numbers, name);
    if ((size_t)number == json_array_size(self->names) &&
        json_array_append_new(self->names, json_string(name)))
        json_array_append_new(self->names, json_string("?"));
    return number;
}

static void pad(json_t *column, size_t length) {
    while (json_array_size(column) < length) json_array_append_new(column, json_integer(0));
}

static void add_phase(columns *self, const char *name, uint64_t ns) {
    if (!json_object_get(self->phases, name)) json_object_set_new(self->phases, name, json_array());
    json_t *column = json_object_get(self->phases, name);
    if (!column) return; /* The name is not UTF-8. */
    pad(column, self->pause_count);
    json_array_append_new(column, json_integer(INT(ns)));
}

static void add_pause(columns *self, const lull_event *event, json_int_t start) {
    const lull_pause_details *pause = &event->pause;
    json_int_t kind = name_number(self, event->kind);
    ADD_ROW(self->pauses, start, INT(event->duration_ns), INT(pause->cpu_ns), kind,
            name_number(self, event->cause), INT(pause->predicted_ns), INT(pause->used_before),
            INT(pause->used_after));
    add_phase(self, "safepoint", pause->safepoint_ns);
    for (uint32_t i = 0; i < pause->phase_count; i++)
        add_phase(self, pause->phases[i].name, pause->phases[i].ns);
    json_array_append_new(self->changes, json_string(""));
    self->pause_count++;
    self->last_pause_ns = event->start_ns;
}

static void add_map(columns *self, const lull_map_details *map) {
    char text[LULL_MAP_CELLS * 4 + 1] = "", *end = text;
    for (uint32_t cell = 0; cell < map->cells; cell++)
        if (lull_map_cell(map, cell) != lull_map_cell(&self->map, cell))
            end +=
                snprintf(end, 5, "%u%c", cell % LULL_MAP_CELLS, "fyoc"[lull_map_cell(map, cell)]);
    json_array_set_new(self->changes, self->pause_count - 1, json_string(text));
    self->map = *map;
}

static void add_event(columns *self, const lull_event *event) {
    json_int_t start = INT(event->start_ns) - INT(self->result->from.wall_ns),
               ns = INT(event->duration_ns);
    bool of_last_pause = self->pause_count && event->start_ns == self->last_pause_ns;
    const lull_region_details *region = &event->region;
    char thread[16];
    if (event->type == LULL_EVENT_PAUSE) {
        add_pause(self, event, start);
    } else if (event->type == LULL_EVENT_STALL) {
        snprintf(thread, sizeof thread, "%u", event->thread);
        ADD_ROW(self->stalls, start, ns, name_number(self, event->kind),
                number_of(self->thread_numbers, thread));
    } else if (event->type == LULL_EVENT_CONCURRENT) {
        ADD_ROW(self->concurrent, start, ns, name_number(self, event->kind));
    } else if (event->type == LULL_EVENT_MAP && of_last_pause) {
        add_map(self, &event->map);
    } else if (event->type == LULL_EVENT_REGION && of_last_pause) {
        ADD_ROW(self->chosen, INT(self->pause_count - 1), INT(region->index),
                INT(region->live_bytes), INT(region->reclaimable_bytes), INT(region->predicted_ns),
                ns);
    }
}

static json_t *of_latencies(const histogram *times) {
    json_t *table = TABLE_OF("up_to_ns", "count");
    for (size_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        if (times->buckets[bucket])
            ADD_ROW(table, INT(histogram_edge(times, bucket)), INT(times->buckets[bucket]));
    return table;
}

static int by_time(const void *left, const void *right) {
    const heap_sample *a = left, *b = right;
    return (a->at_ns > b->at_ns) - (a->at_ns < b->at_ns);
}

static json_t *of_occupancy(const run_result *result) {
    json_t *table = TABLE_OF("at_ns", "used_bytes");
    GArray *samples = result->events->occupancy;
    g_array_sort(samples, by_time);
    for (guint i = 0; i < samples->len; i++) {
        heap_sample each = g_array_index(samples, heap_sample, i);
        if (each.at_ns >= result->from.wall_ns && each.at_ns <= result->to.wall_ns)
            ADD_ROW(table, INT(each.at_ns - result->from.wall_ns), INT(each.used_bytes));
    }
    return table;
}

json_t *json_of_timeline(const run_result *result) {
    columns self = {
        result,
        json_array(),
        json_object(),
        json_object(),
        TABLE_OF("start_ns", "ns", "cpu_ns", "kind", "cause", "predicted_ns", "used_before",
                 "used_after"),
        json_object(),
        TABLE_OF("start_ns", "ns", "kind", "thread"),
        TABLE_OF("start_ns", "ns", "kind"),
        json_array(),
        TABLE_OF("pause", "region", "live_bytes", "reclaimable_bytes", "predicted_ns", "real_ns")};
    event_list *kept = &result->events->kept;
    event_list_sort(kept);
    for (size_t i = 0; i < kept->count; i++) add_event(&self, &kept->events[i]);
    const char *name;
    json_t *column;
    json_object_foreach (self.phases, name, column) pad(column, self.pause_count);
    json_object_set_new(self.pauses, "phase_ns", self.phases);

    json_t *map = json_pack("{sI sI so so}", "regions", INT(self.map.regions), "cells",
                            INT(self.map.cells), "changes", self.changes, "chosen", self.chosen);
    json_t *object =
        json_pack("{so sI so so so so so sO}", "names", self.names, "target_ns",
                  INT(result->events->target_ns), "pauses", self.pauses, "stalls", self.stalls,
                  "concurrent", self.concurrent, "latency", of_latencies(&result->latencies),
                  "occupancy", of_occupancy(result), "map", self.map.cells ? map : json_null());
    json_decref(map);
    json_decref(self.name_numbers);
    json_decref(self.thread_numbers);
    return object;
}
