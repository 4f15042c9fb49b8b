#include "pauses.h"
#include "detail.h"
#include "tally.h"
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* At full detail. A quarter of the dots are the longest, at any level. */
enum { KEPT = 800, ROOM = 2 * KEPT, DOT_BYTES = 30 };

typedef struct dot {
    int64_t start_ns, ns, phase_ns, repeat;
    float ticket; /* the lowest are sampled */
    int kind, longest_phase;
} dot;

static int longest_first(const void *left, const void *right) {
    const dot *a = left, *b = right;
    return (a->ns < b->ns) - (a->ns > b->ns);
}

static int by_ticket(const void *left, const void *right) {
    const dot *a = left, *b = right;
    return (a->ticket > b->ticket) - (a->ticket < b->ticket);
}

static size_t kept_at(size_t detail) { return KEPT * detail / FULL_DETAIL; }

static void thin(pause_pool *self, size_t kept) {
    if (self->dot_count <= kept) return;
    qsort(self->dots, self->dot_count, sizeof(dot), longest_first);
    qsort(self->dots + kept / 4, self->dot_count - kept / 4, sizeof(dot), by_ticket);
    self->dot_count = kept;
}

/* A common kind draws higher tickets, so that it does not crowd out a rare one. */
static float ticket_of(const record *run, size_t pause, size_t of_its_kind) {
    return (float)(spread_of((double)pause + (double)run->repeat * M_SQRT2) *
                   sqrt((double)of_its_kind));
}

static dot dot_of(const pause_table *pauses, size_t pause, const int *phase_places) {
    dot self = {.start_ns = pauses->start_ns[pause], .ns = pauses->ns[pause], .longest_phase = -1};
    for (size_t i = 0; i < pauses->phase_count; i++) {
        if (pauses->phases[i].ns[pause] <= self.phase_ns) continue;
        self.phase_ns = pauses->phases[i].ns[pause];
        self.longest_phase = phase_places[i];
    }
    return self;
}

static int place_in(json_t *names, const char *name) {
    if (!json_object_get(names, name)) tally_add(names, name, (double)json_object_size(names));
    return (int)tally_of(names, name);
}

static double total_of_kind(const pause_table *pauses, const int64_t *column, int64_t kind) {
    double total = 0;
    for (size_t i = 0; i < pauses->count; i++)
        if (pauses->kind[i] == kind) total += (double)column[i];
    return total;
}

static void add_kind(pause_pool *self, const record *run, const pause_table *pauses, int64_t kind,
                     const int *phase_places) {
    size_t count = 0;
    for (size_t i = 0; i < pauses->count; i++) count += pauses->kind[i] == kind;
    if (!count) return;

    const char *name = json_string_value(json_array_get(run->names, (size_t)kind));
    size_t known = json_object_size(self->kinds);
    json_t *totals = member_of(self->kinds, name);
    if (json_object_size(self->kinds) > known) tally_add(totals, "place", (double)known);
    tally_add(totals, "count", (double)count);
    tally_add(totals, "ns", total_of_kind(pauses, pauses->ns, kind));
    for (size_t i = 0; i < pauses->phase_count; i++)
        tally_add(member_of(totals, "phases"), pauses->phases[i].name,
                  total_of_kind(pauses, pauses->phases[i].ns, kind));

    int place = (int)tally_of(totals, "place");
    double longest = tally_of(totals, "max_ns");
    for (size_t i = 0; i < pauses->count; i++) {
        if (pauses->kind[i] != kind) continue;
        if (self->dot_count == ROOM) thin(self, KEPT);
        dot *added = &self->dots[self->dot_count++];
        *added = dot_of(pauses, i, phase_places);
        added->repeat = run->repeat;
        added->ticket = ticket_of(run, i, count);
        added->kind = place;
        longest = fmax(longest, (double)pauses->ns[i]);
    }
    json_object_set_new(totals, "max_ns", json_real(longest));
}

pause_pool pause_pool_new(void) {
    return (pause_pool){json_object(), json_object(), must_have(malloc(ROOM * sizeof(dot)))};
}

void pause_pool_add(pause_pool *self, const record *run, const pause_table *pauses) {
    int *places = must_allocate(pauses->phase_count * sizeof *places);
    for (size_t i = 0; i < pauses->phase_count; i++)
        places[i] = place_in(self->phases, pauses->phases[i].name);
    for (size_t kind = 0; kind < json_array_size(run->names); kind++)
        add_kind(self, run, pauses, (int64_t)kind, places);
    free(places);
}

json_t *pause_pool_json(pause_pool *self, size_t detail) {
    thin(self, kept_at(detail));
    json_t *dots = json_array();
    for (const dot *each = self->dots; each < self->dots + self->dot_count; each++)
        json_array_append_new(dots, ROW_OF(each->start_ns / 1000, each->ns, each->kind,
                                           each->repeat, each->longest_phase, each->phase_ns));
    return json_pack("{sO sO sI so}", "kinds", self->kinds, "phases", self->phases, "longest_kept",
                     (json_int_t)kept_at(detail) / 4, "dots", dots);
}

size_t pause_pool_bytes(const pause_pool *self, size_t detail) {
    return MIN(self->dot_count, kept_at(detail)) * DOT_BYTES;
}

void pause_pool_free(pause_pool *self) {
    json_decref(self->kinds);
    json_decref(self->phases);
    free(self->dots);
}
