#include "pauses.h"
#include "tally.h"
#include <math.h>
#include <stdlib.h>

enum { LONGEST = 200, SAMPLED = 600, KEPT = LONGEST + SAMPLED, ROOM = 2 * KEPT };

typedef struct dot {
    int64_t start_ns, ns;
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

static void thin(pause_pool *self) {
    if (self->dot_count <= KEPT) return;
    qsort(self->dots, self->dot_count, sizeof(dot), longest_first);
    qsort(self->dots + LONGEST, self->dot_count - LONGEST, sizeof(dot), by_ticket);
    self->dot_count = KEPT;
}

/* Multiples of the golden ratio spread the sample evenly over time. A common kind draws higher
 * tickets, so that it does not crowd out a rare one. */
static float ticket_of(const record *run, size_t pause, size_t of_its_kind) {
    double turns = ((double)pause + (double)run->repeat * M_SQRT2) * 0.6180339887498949;
    return (float)((turns - floor(turns)) * sqrt((double)of_its_kind));
}

static int longest_phase(const pause_table *pauses, size_t pause, const int *places) {
    size_t longest = 0;
    for (size_t i = 1; i < pauses->phase_count; i++)
        if (pauses->phases[i].ns[pause] > pauses->phases[longest].ns[pause]) longest = i;
    return pauses->phase_count ? places[longest] : -1;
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
        if (self->dot_count == ROOM) thin(self);
        self->dots[self->dot_count++] =
            (dot){pauses->start_ns[i], pauses->ns[i], ticket_of(run, i, count), place,
                  longest_phase(pauses, i, phase_places)};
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

json_t *pause_pool_json(pause_pool *self) {
    thin(self);
    json_t *dots = json_array();
    for (size_t i = 0; i < self->dot_count; i++) {
        const dot *each = &self->dots[i];
        json_array_append_new(dots,
                              json_pack("[IIii]", (json_int_t)each->start_ns / 1000,
                                        (json_int_t)each->ns, each->kind, each->longest_phase));
    }
    return json_pack("{sO sO si so}", "kinds", self->kinds, "phases", self->phases, "longest_kept",
                     LONGEST, "dots", dots);
}

void pause_pool_free(pause_pool *self) {
    json_decref(self->kinds);
    json_decref(self->phases);
    free(self->dots);
}
