#include "history.h"
#include "cells.h"
#include "detail.h"
#include "percentiles.h"
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* What is kept at full detail, beside FULL_DETAIL pauses that are evenly spread. */
enum { LONGEST = 100, WITH_CHOICES = 200, CHOICES = 4000 };
enum { FRAME_BYTES = 44, CHOICE_BYTES = 34, LEVEL_BYTES = 15 };

/* Frames and choices are kept at any level of detail above their rank. */
typedef struct frame {
    double rank;
    int64_t pause, start_us, ns, predicted_ns, kind, kib_before, kib_after, choices;
    char *changes;      /* since the frame before */
    char *chosen_cells; /* all of them, however few of the choices are kept */
} frame;

typedef struct choice {
    double rank;
    int64_t pause, region, live_bytes, reclaimable_bytes, predicted_ns, real_ns;
} choice;

typedef struct level {
    int64_t at_us, kib;
} level;

static double rank_among(double place, size_t kept) { return place * FULL_DETAIL / (double)kept; }

static double even_rank(size_t index, size_t count, size_t kept) {
    return rank_among(spread_of((double)index) * (double)count, kept);
}

static double *rank_pauses(const pause_table *pauses, const size_t *choices) {
    size_t count = pauses->count, choosing = 0, *order = pauses_by_length(pauses);
    double *ranks = must_allocate(count * sizeof *ranks);
    for (size_t i = 0; i < count; i++) {
        ranks[order[i]] = rank_among((double)(count - 1 - i), LONGEST);
        choosing += choices[i] > 0;
    }
    for (size_t i = 0, seen = 0; i < count; i++) {
        ranks[i] = fmin(ranks[i], even_rank(i, count, FULL_DETAIL));
        if (choices[i]) ranks[i] = fmin(ranks[i], even_rank(seen++, choosing, WITH_CHOICES));
    }
    free(order);
    return ranks;
}

/* A cell shows the first region that it covers, so a region's cell is the last to start by it. */
static char *cells_chosen_in(const struct region_map *map, int64_t pause) {
    cell_map chosen;
    cell_map_start(&chosen, (size_t)map->cells);
    for (size_t i = 0; i < map->chosen.count; i++) {
        if (map->chosen.pause[i] != pause) continue;
        double end = ((double)map->chosen.region[i] + 1) * (double)map->cells;
        double cell = ceil(end / (double)map->regions) - 1;
        if (cell >= 0 && cell < (double)map->cells) chosen.now[(size_t)cell] = 'c';
    }
    return cell_map_take_changes(&chosen);
}

static void keep_frames(history *self, const record *run, const double *ranks,
                        const size_t *choices, double detail) {
    const pause_table *all = &run->pauses;
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) count += ranks[i] < detail;
    self->frames = must_allocate(count * sizeof(frame));
    cell_map map;
    cell_map_start(&map, (size_t)self->cells);
    for (size_t i = 0; i < all->count; i++) {
        self->longest_ns = MAX(self->longest_ns, all->ns[i]);
        if (self->cells)
            cell_map_apply(&map, json_string_value(json_array_get(run->map.changes, i)));
        if (ranks[i] >= detail) continue;
        self->frames[self->frame_count++] =
            (frame){ranks[i],
                    (int64_t)i,
                    all->start_ns[i] / 1000,
                    all->ns[i],
                    all->predicted_ns[i],
                    all->kind[i],
                    all->used_before[i] / 1024,
                    all->used_after[i] / 1024,
                    (int64_t)choices[i],
                    self->cells ? cell_map_take_changes(&map) : NULL,
                    self->cells ? cells_chosen_in(&run->map, (int64_t)i) : NULL};
    }
}

static void keep_choices(history *self, const chosen_table *all, const double *ranks,
                         double detail) {
    self->choices = must_allocate(all->count * sizeof(choice));
    for (size_t i = 0; i < all->count; i++) {
        double rank = fmax(ranks[all->pause[i]], even_rank(i, all->count, CHOICES));
        if (rank >= detail) continue;
        self->choices[self->choice_count++] = (choice){rank,
                                                       all->pause[i],
                                                       all->region[i],
                                                       all->live_bytes[i],
                                                       all->reclaimable_bytes[i],
                                                       all->predicted_ns[i],
                                                       all->real_ns[i]};
    }
    self->choices = must_have(reallocarray(self->choices, self->choice_count + 1, sizeof(choice)));
}

/* The lowest and the highest of each stretch, so that thinning flattens no peak. */
static level *extremes_of(const level *all, size_t count, size_t stretches, size_t *kept) {
    level *extremes = must_allocate(MIN(count, 2 * stretches) * sizeof *extremes);
    size_t length = howmany(count, stretches);
    *kept = 0;
    for (size_t first = 0; first < count; first += length) {
        size_t least = first, most = first;
        for (size_t i = first; i < MIN(first + length, count); i++) {
            if (all[i].kib < all[least].kib) least = i;
            if (all[i].kib > all[most].kib) most = i;
        }
        extremes[(*kept)++] = all[MIN(least, most)];
        if (least != most) extremes[(*kept)++] = all[MAX(least, most)];
    }
    return extremes;
}

static void keep_levels(history *self, const occupancy_table *samples, size_t detail) {
    level *all = must_allocate(samples->count * sizeof *all);
    for (size_t i = 0; i < samples->count; i++)
        all[i] = (level){samples->at_ns[i] / 1000, samples->used_bytes[i] / 1024};
    self->levels = extremes_of(all, samples->count, detail, &self->level_count);
    free(all);
}

history history_of(const record *run, size_t detail) {
    const struct region_map *map = &run->map;
    history self = {.repeat = run->repeat,
                    .pauses = run->pauses.count,
                    .chosen_regions = map->chosen.count,
                    .names = json_deep_copy(run->names),
                    .regions = map->changes ? map->regions : 0,
                    .cells = map->changes ? map->cells : 0};
    size_t *choices = must_allocate(run->pauses.count * sizeof *choices);
    for (size_t i = 0; i < map->chosen.count; i++) choices[map->chosen.pause[i]]++;
    double *ranks = rank_pauses(&run->pauses, choices);
    keep_frames(&self, run, ranks, choices, (double)detail);
    keep_choices(&self, &map->chosen, ranks, (double)detail);
    keep_levels(&self, &run->occupancy, detail);
    free(ranks);
    free(choices);
    return self;
}

static json_t *map_json(const history *self, double detail) {
    json_t *changes = json_array(), *chosen = json_array(), *choices = json_array();
    cell_map map;
    cell_map_start(&map, (size_t)self->cells);
    for (const frame *each = self->frames; each < self->frames + self->frame_count; each++) {
        cell_map_apply(&map, each->changes);
        if (each->rank >= detail) continue;
        char *text = cell_map_take_changes(&map);
        json_array_append_new(changes, json_string(text));
        json_array_append_new(chosen, json_string(each->chosen_cells));
        free(text);
    }
    for (const choice *each = self->choices; each < self->choices + self->choice_count; each++)
        if (each->rank < detail)
            json_array_append_new(choices, ROW_OF(each->pause, each->region, each->live_bytes,
                                                  each->reclaimable_bytes, each->predicted_ns,
                                                  each->real_ns));
    return json_pack("{sI sI so so so}", "regions", self->regions, "cells", self->cells, "changes",
                     changes, "chosen_cells", chosen, "choices", choices);
}

json_t *history_json(const history *self, size_t detail) {
    json_t *frames = json_array(), *occupancy = json_array();
    for (const frame *each = self->frames; each < self->frames + self->frame_count; each++)
        if (each->rank < (double)detail)
            json_array_append_new(frames, ROW_OF(each->pause, each->start_us, each->ns,
                                                 each->predicted_ns, each->kind, each->kib_before,
                                                 each->kib_after, each->choices));
    size_t count;
    level *levels = extremes_of(self->levels, self->level_count, detail, &count);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(occupancy, ROW_OF(levels[i].at_us, levels[i].kib));
    free(levels);
    return json_pack("{sI sI sI sO so so so?}", "repeat", self->repeat, "pauses",
                     (json_int_t)self->pauses, "chosen_regions", (json_int_t)self->chosen_regions,
                     "names", self->names, "frames", frames, "occupancy", occupancy, "map",
                     self->cells ? map_json(self, (double)detail) : NULL);
}

size_t history_bytes(const history *self, size_t detail) {
    size_t bytes = MIN(self->level_count, 2 * detail) * LEVEL_BYTES, changes = 0;
    for (const frame *each = self->frames; each < self->frames + self->frame_count; each++) {
        if (self->cells) changes += strlen(each->changes);
        if (each->rank >= (double)detail) continue;
        bytes += FRAME_BYTES + MIN(changes, (size_t)self->cells);
        if (self->cells) bytes += strlen(each->chosen_cells);
        changes = 0;
    }
    for (size_t i = 0; i < self->choice_count; i++)
        if (self->choices[i].rank < (double)detail) bytes += CHOICE_BYTES;
    return bytes;
}

void history_free(history *self) {
    for (size_t i = 0; i < self->frame_count; i++) {
        free(self->frames[i].changes);
        free(self->frames[i].chosen_cells);
    }
    free(self->frames);
    free(self->choices);
    free(self->levels);
    json_decref(self->names);
}
