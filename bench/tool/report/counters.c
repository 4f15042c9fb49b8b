#include "counters.h"
#include <math.h>
#include <stdlib.h>

counter *counter_table_find(const counter_table *self, const counter *like) {
    for (size_t i = 0; i < self->count; i++) {
        counter *row = &self->rows[i];
        if (row->name == like->name && row->phase == like->phase && row->source == like->source)
            return row;
    }
    return NULL;
}

/* A phase that a run lacks did not happen, but a total that it lacks is unknown. */
static void fill_up(counter *row, size_t runs) {
    while (row->values.count < runs) sample_add(&row->values, row->phase ? 0 : NAN);
}

static void add(counter_table *self, counter_source source, const char *name, const char *phase,
                double value) {
    counter like = {source, g_intern_string(name), g_intern_string(phase)};
    counter *row = counter_table_find(self, &like);
    if (!row) {
        self->rows = must_have(reallocarray(self->rows, self->count + 1, sizeof *self->rows));
        row = &self->rows[self->count++];
        *row = like;
        fill_up(row, self->runs);
    }
    sample_add(&row->values, value);
}

static double number_in(const json_t *value) {
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void add_event(counter_table *self, const char *name, json_t *phases) {
    double total = json_is_object(phases) ? 0 : NAN;
    const char *phase;
    json_t *value;
    json_object_foreach (phases, phase, value) {
        add(self, OF_MACHINE, name, phase, number_in(value));
        total += number_in(value);
    }
    add(self, OF_MACHINE, name, NULL, total);
}

/* Otherwise a run that could not count an event would add zeros to its phases. */
static void forget_phases_of_unknown_totals(counter_table *self) {
    for (size_t i = 0; i < self->count; i++) {
        counter *row = &self->rows[i];
        if (!row->phase) continue;
        const counter *total = counter_table_find(self, &(counter){OF_MACHINE, row->name});
        if (!total || isnan(total->values.mean)) row->values.mean = NAN;
    }
}

void counter_table_add(counter_table *self, const record *run) {
    json_t *result = json_object_get(run->json.root, "result"), *value;
    json_t *own = json_object_get(result, "counters");
    json_t *events = json_object_get(result, "perf_counters");
    const char *name;
    json_object_foreach (own, name, value) add(self, OF_COLLECTOR, name, NULL, number_in(value));
    json_object_foreach (events, name, value) add_event(self, name, value);
    self->runs++;
    for (size_t i = 0; i < self->count; i++) fill_up(&self->rows[i], self->runs);
    forget_phases_of_unknown_totals(self);
}
