/* A random graph, in which each step swaps two edges and replaces a vertex. */
#include "common.h"

enum { LABEL_BYTES = 96 };

typedef struct vertex {
    lull_header header;
    lull_slot a, b, label;
    uint64_t id;
} vertex;

typedef struct graph {
    lull_instance run;
    const lull_type *blob_type, *vertex_type;
    lull_root *vertices;
} graph;

LULL_INLINE vertex *pick(lull_instance *run, table *all) {
    return lull_load(run->m, &all->slots[below(run, run->size)]);
}

static uint64_t id_of(const vertex *v) { return v ? v->id : 0; }

/* Its edges are the caller's to initialise. */
LULL_INLINE vertex *new_vertex(graph *self, uint64_t id) {
    lull_instance *run = &self->run;
    lull_ref label = new_blob(run, self->blob_type, LABEL_BYTES, id);
    vertex *fresh = new_keeping(run, self->vertex_type, &label, NULL);
    lull_init(run->m, fresh, &fresh->label, label);
    fresh->id = id;
    return fresh;
}

static void set_up(lull_instance *run) {
    graph *self = (graph *)run;
    self->blob_type = define_blob(run);
    self->vertex_type =
        DEFINE(run, vertex, offsetof(vertex, a), offsetof(vertex, b), offsetof(vertex, label));
    self->vertices = hold(run, new_array(run, define_table(run), run->size));
    for (size_t index = 0; index < run->size; index++)
        table_set(run, self->vertices, index, new_vertex(self, next_random(run)));
    for (size_t index = 0; index < run->size; index++) {
        table *all = lull_root_get(self->vertices);
        vertex *v = lull_load(run->m, &all->slots[index]);
        lull_store(run->m, v, &v->a, pick(run, all));
        lull_store(run->m, v, &v->b, pick(run, all));
        lull_poll(run->m);
    }
}

static void step(lull_instance *run, uint64_t number) {
    (void)number;
    graph *self = (graph *)run;
    lull_mutator *m = run->m;
    table *all = lull_root_get(self->vertices);
    vertex *first = pick(run, all);
    vertex *second = pick(run, all);
    vertex *moved = lull_load(m, &first->a);
    lull_store(m, first, &first->a, lull_load(m, &second->b));
    lull_store(m, second, &second->b, moved);
    fold(run, id_of(moved));

    vertex *fresh = new_vertex(self, next_random(run));
    all = lull_root_get(self->vertices);
    lull_init(m, fresh, &fresh->a, pick(run, all));
    lull_init(m, fresh, &fresh->b, pick(run, all));
    lull_slot *place = &all->slots[below(run, run->size)];
    vertex *replaced = lull_load(m, place);
    lull_store(m, replaced, &replaced->a, NULL);
    lull_store(m, replaced, &replaced->b, NULL);
    lull_store(m, all, place, fresh);
}

static void finish(lull_instance *run) {
    lull_mutator *m = run->m;
    for (size_t index = 0; index < run->size; index++) {
        vertex *v = table_get(run, ((graph *)run)->vertices, index);
        fold(run, v->id + id_of(lull_load(m, &v->a)) + id_of(lull_load(m, &v->b)) +
                      digest(lull_load(m, &v->label)));
        lull_poll(m);
    }
}

/* Edges keep about two replaced vertices alive for every three in the table. */
static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return size * (sizeof(lull_slot) + (sizeof(vertex) + sizeof(blob) + LABEL_BYTES) * 17 / 10);
}

LULL_WORKLOAD(
    graph,
    .summary = "Rewires a random graph of SIZE vertices: remembered sets, marking without locality",
    .min_size = 1, .max_size = MAX_CHOICES, .default_size = 50000, .default_warmup = 200000,
    .default_ops = 500000, .peak_live_bytes = peak_live_bytes, .instance_bytes = sizeof(graph),
    .set_up = set_up, .step = step, .finish = finish);
