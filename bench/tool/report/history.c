#include "history.h"
#include "percentiles.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST = 100, SPREAD = 500, WITH_CHOICES = 200, CHOICES = 4000 };
enum { FILES_PER_STEP = 250, SPARSEST = 5 };

#define INTEGERS(...) integers((int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / 8)

static json_t *integers(const int64_t *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(array, json_integer(values[i]));
    return array;
}

/* Whether item `index` of `count` is among `wanted` evenly spread ones. */
static bool is_picked(size_t index, size_t count, size_t wanted) {
    return index * wanted % count < wanted;
}

static size_t *count_choices(const record *run) {
    size_t *counts = must_allocate(run->pauses.count * sizeof *counts);
    for (size_t i = 0; i < run->map.chosen.count; i++) counts[run->map.chosen.pause[i]]++;
    return counts;
}

static bool *pick_pauses(const pause_table *pauses, const size_t *choices, size_t sparseness) {
    size_t count = pauses->count, choosing = 0, *order = pauses_by_length(pauses);
    bool *picked = must_allocate(count * sizeof *picked);
    for (size_t i = 0; i < count; i++) choosing += choices[i] > 0;
    for (size_t i = 0, seen = 0; i < count; i++) {
        picked[i] = is_picked(i, count, SPREAD / sparseness);
        if (choices[i] && is_picked(seen++, choosing, WITH_CHOICES / sparseness)) picked[i] = true;
    }
    for (size_t i = count > LONGEST ? count - LONGEST : 0; i < count; i++) picked[order[i]] = true;
    free(order);
    return picked;
}

static void apply_changes(char *cells, const char *changes) {
    for (char *state; *changes; changes = state + 1) {
        unsigned long cell = strtoul(changes, &state, 10);
        if (!*state) return;
        if (cell < MAX_CELLS && strchr("fyoc", *state)) cells[cell] = *state;
    }
}

/* In the records' notation; or, where that is shorter, one letter for each cell. */
static json_t *changes_between(char *shown, const char *cells, size_t count) {
    char text[MAX_CELLS + 32];
    size_t length = 0;
    for (size_t i = 0; i < count && length < count; i++)
        if (shown[i] != cells[i]) length += (size_t)sprintf(text + length, "%zu%c", i, cells[i]);
    memcpy(shown, cells, count);
    return length < count ? json_stringn(text, length) : json_stringn(cells, count);
}

static json_t *map_of(const record *run, const bool *picked, size_t sparseness) {
    const struct region_map *map = &run->map;
    char cells[MAX_CELLS], shown[MAX_CELLS];
    memset(cells, 'f', sizeof cells);
    memset(shown, 'f', sizeof shown);
    json_t *changes = json_array(), *choices = json_array();
    for (size_t i = 0; i < run->pauses.count; i++) {
        apply_changes(cells, json_string_value(json_array_get(map->changes, i)));
        if (picked[i])
            json_array_append_new(changes, changes_between(shown, cells, (size_t)map->cells));
    }
    const chosen_table *chosen = &map->chosen;
    for (size_t i = 0; i < chosen->count; i++)
        if (picked[chosen->pause[i]] && is_picked(i, chosen->count, CHOICES / sparseness))
            json_array_append_new(choices,
                                  INTEGERS(chosen->pause[i], chosen->region[i],
                                           chosen->live_bytes[i], chosen->reclaimable_bytes[i],
                                           chosen->predicted_ns[i], chosen->real_ns[i]));
    return json_pack("{sI sI so so}", "regions", map->regions, "cells", map->cells, "changes",
                     changes, "choices", choices);
}

/* The lowest and the highest of each stretch, so that thinning flattens no peak. */
static json_t *occupancy_of(const occupancy_table *samples, size_t stretches) {
    json_t *points = json_array();
    size_t length = samples->count / stretches + 1;
    for (size_t first = 0; first < samples->count; first += length) {
        size_t least = first, most = first;
        for (size_t i = first; i < MIN(first + length, samples->count); i++) {
            if (samples->used_bytes[i] < samples->used_bytes[least]) least = i;
            if (samples->used_bytes[i] > samples->used_bytes[most]) most = i;
        }
        const size_t picked[] = {MIN(least, most), MAX(least, most)};
        for (size_t i = least == most; i < 2; i++)
            json_array_append_new(points, INTEGERS(samples->at_ns[picked[i]] / 1000,
                                                   samples->used_bytes[picked[i]] / 1024));
    }
    return points;
}

json_t *history_of(const record *run, size_t files) {
    size_t sparseness = MIN(1 + files / FILES_PER_STEP, (size_t)SPARSEST);
    const pause_table *pauses = &run->pauses;
    size_t *choices = count_choices(run);
    bool *picked = pick_pauses(pauses, choices, sparseness);
    json_t *frames = json_array();
    for (size_t i = 0; i < pauses->count; i++)
        if (picked[i])
            json_array_append_new(frames,
                                  INTEGERS((int64_t)i, pauses->start_ns[i] / 1000, pauses->ns[i],
                                           pauses->predicted_ns[i], pauses->kind[i],
                                           pauses->used_before[i] / 1024,
                                           pauses->used_after[i] / 1024, (int64_t)choices[i]));
    json_t *history = json_pack("{sI sI sO so so so?}", "repeat", run->repeat, "pauses",
                                (json_int_t)pauses->count, "names", run->names, "frames", frames,
                                "occupancy", occupancy_of(&run->occupancy, SPREAD / sparseness),
                                "map", run->map.changes ? map_of(run, picked, sparseness) : NULL);
    free(choices);
    free(picked);
    return must_have(history);
}
