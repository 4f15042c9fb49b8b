/* Threads do random accesses, each to a graph of its own that it mirrors in a model, and trade
 * lists through shared globals. The seed fixes each thread's operations, but not their
 * interleaving.
 *
 * A cell is a vector: EDGES references, and then its number as an immediate. */
#include "support/shapes.h"
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4, MIN_PLAYERS = 2 * THREADS, MAX_PLAYERS = 100, STEPS = 20000 };
enum { EDGES = 4, ENTRIES = 96, MAILBOXES = 16, SHELVES = 8, PARCEL = 5 };

/* What the model holds for a reference: 0 for NULL, a cell's number, or a negative immediate. */
typedef intptr_t token;

typedef struct cell_model {
    token edges[EDGES];
    uint32_t hash;
    bool checked;
} cell_model;

typedef struct plan {
    size_t ballast, max_payload;
    unsigned steps_per_request;
    lull_slot *mailboxes, *shelves;
} plan;

/* The graph's entries are in stack roots, handles and a large vector in turn. */
typedef struct player {
    scene *s;
    const plan *plan;
    lull_root *frame;
    lull_slot *handles[ENTRIES];
    token entries[ENTRIES], cell_count;
    lull_pinned *pin;
    lull_ref pinned;
    token pinned_token;
    cell_model cells[STEPS + 1];
} player;

typedef struct value {
    lull_ref ref;
    token token;
} value;

static size_t below(player *p, size_t bound) { return random_between(&p->s->random, 0, bound - 1); }

static token token_of(player *p, lull_ref ref) {
    if (lull_is_object(ref)) ref = lull_load(p->s->m, &((vector *)ref)->items[EDGES]);
    return lull_immediate_value(ref);
}

static value checked(player *p, lull_ref ref, token expected) {
    if (token_of(p, ref) != expected || lull_is_object(ref) != (expected > 0))
        required(NULL, "the heap differs from the model");
    return (value){ref, expected};
}

static value entry(player *p, size_t index) {
    vector *table = rooted(p->s, HOLDER);
    lull_slot *slot = index % 3 == 1 ? p->handles[index] : &table->items[index];
    return checked(p, index % 3 ? lull_load(p->s->m, slot) : lull_root_get(&p->frame[index]),
                   p->entries[index]);
}

static void set_entry(player *p, size_t index, value v) {
    lull_mutator *m = p->s->m;
    vector *table = rooted(p->s, HOLDER);
    p->entries[index] = v.token;
    if (index % 3 == 0) {
        lull_root_set(m, &p->frame[index], v.ref);
    } else if (index % 3 == 1) {
        lull_handle_free(m, p->handles[index]);
        p->handles[index] = lull_handle_new(m, v.ref);
    } else {
        lull_store(m, table, &table->items[index], v.ref);
    }
}

static value follow(player *p, value cell, size_t edge, bool weak) {
    lull_slot *slot = &((vector *)cell.ref)->items[edge];
    return checked(p, weak ? lull_load_weak(p->s->m, slot) : lull_load(p->s->m, slot),
                   p->cells[cell.token].edges[edge]);
}

/* The end of a short random walk. */
static value any_value(player *p) {
    value v = entry(p, below(p, ENTRIES));
    while (v.token > 0 && below(p, 2)) {
        size_t edge = below(p, EDGES);
        v = follow(p, v, edge, !below(p, 8));
    }
    return v;
}

static void add_cell(player *p) {
    size_t padding = below(p, below(p, 100) ? 20 : p->s->heap->blocks.size / sizeof(lull_slot));
    vector *cell = new_vector(p->s, EDGES + 1 + padding);
    value first = any_value(p);
    token number = ++p->cell_count;
    lull_init(p->s->m, cell, &cell->items[EDGES], lull_immediate(number));
    lull_init(p->s->m, cell, &cell->items[0], first.ref);
    p->cells[number].edges[0] = first.token;
    set_entry(p, below(p, ENTRIES), (value){cell, number});
}

static void write_edge(player *p, value cell) {
    token number = -1 - (token)below(p, 1000);
    value v = below(p, 4) ? any_value(p) : (value){lull_immediate(number), number};
    size_t edge = below(p, EDGES);
    lull_slot *slot = &((vector *)cell.ref)->items[edge];
    lull_ref expected = NULL;
    if (below(p, 2))
        lull_store(p->s->m, cell.ref, slot, v.ref);
    else
        while (!lull_compare_and_swap(p->s->m, cell.ref, slot, &expected, v.ref))
            checked(p, expected, p->cells[cell.token].edges[edge]);
    p->cells[cell.token].edges[edge] = v.token;
}

static void copy_edges(player *p, value cell) {
    value source = any_value(p);
    if (source.token <= 0) source = cell;
    size_t count = 1 + below(p, EDGES);
    size_t from = below(p, EDGES - count + 1), to = below(p, EDGES - count + 1);
    lull_copy(p->s->m, cell.ref, &((vector *)cell.ref)->items[to],
              &((vector *)source.ref)->items[from], count);
    memmove(&p->cells[cell.token].edges[to], &p->cells[source.token].edges[from],
            count * sizeof(token));
}

static void check_hash(player *p, value cell) {
    uint32_t *known = &p->cells[cell.token].hash, hash = lull_identity_hash(p->s->m, cell.ref);
    if (*known && *known != hash) required(NULL, "a hash has changed");
    *known = hash;
}

static void move_pin(player *p, value cell) {
    checked(p, p->pinned, p->pinned_token);
    lull_unpin(p->s->m, p->pin);
    p->pin = lull_pin(p->s->m, cell.ref);
    p->pinned = cell.ref;
    p->pinned_token = cell.token;
}

static void trade_parcel(player *p) {
    scene *s = p->s;
    if (!list_grow(s, SCRATCH, PARCEL)) required(NULL, lull_last_error(s->m)->message);
    lull_slot *mailbox = &p->plan->mailboxes[below(p, MAILBOXES)];
    lull_ref received = NULL;
    while (!lull_compare_and_swap(s->m, NULL, mailbox, &received, rooted(s, SCRATCH))) {
    }
    set_root(s, SCRATCH, NULL);
    if (received && list_length(s, received) != PARCEL) required(NULL, "a parcel is damaged");
}

static void request_collection(player *p) {
    size_t dice = below(p, 10);
    if (dice < 7)
        lull_collect(p->s->m, LULL_COLLECT_CONCURRENT);
    else
        lull_collect(p->s->m, dice < 9 ? LULL_COLLECT_YOUNG : LULL_COLLECT_FULL);
    if (dice == 0) lull_await_cycle(p->s->m);
}

static void step(player *p) {
    size_t dice = below(p, 100);
    value v = any_value(p);
    if (dice < 10)
        trade_parcel(p);
    else if (dice < 15)
        set_entry(p, below(p, ENTRIES), v);
    else if (dice < 45 || v.token <= 0)
        add_cell(p);
    else if (dice < 80)
        write_edge(p, v);
    else if (dice < 90)
        copy_edges(p, v);
    else if (dice < 99)
        check_hash(p, v);
    else
        move_pin(p, v);
    lull_poll(p->s->m);
    if (!below(p, p->plan->steps_per_request)) request_collection(p);
}

/* A list that grows old, loses its payloads and is shelved, which leaves old blocks sparse. */
static bool carry_ballast(player *p) {
    scene *s = p->s;
    if (!list_grow(s, KEPT, 1)) return false;
    lull_ref payload = lull_alloc_array(s->m, s->blob, below(p, p->plan->max_payload));
    node *head = rooted(s, KEPT);
    lull_store(s->m, head, &head->other, payload);
    if (head->id < p->plan->ballast) return payload;

    for (node *n = head; n; n = list_next(s, n)) lull_store(s->m, n, &n->other, NULL);
    lull_slot *shelf = &p->plan->shelves[below(p, SHELVES)];
    lull_ref displaced = lull_load(s->m, shelf);
    lull_store(s->m, NULL, shelf, head);
    set_root(s, KEPT, NULL);
    return list_length(s, displaced) != SIZE_MAX;
}

static void check_graph(player *p, value v) {
    if (v.token <= 0 || p->cells[v.token].checked) return;
    p->cells[v.token].checked = true;
    check_hash(p, v);
    for (size_t edge = 0; edge < EDGES; edge++) check_graph(p, follow(p, v, edge, false));
}

static bool play(scene *s, void *context) {
    player *p = required(calloc(1, sizeof *p), "no memory");
    p->s = s;
    p->plan = context;
    p->frame = lull_frame_push(s->m, ENTRIES);
    set_root(s, HOLDER, new_large_vector(s));
    for (size_t i = 0; i < ENTRIES; i++) set_entry(p, i, (value){0});
    int steps = 0;
    for (; steps < STEPS && carry_ballast(p); steps++) step(p);
    for (size_t i = 0; i < ENTRIES; i++) {
        check_graph(p, entry(p, i));
        lull_handle_free(s->m, p->handles[i]);
    }
    lull_unpin(s->m, p->pin);
    free(p);
    return steps == STEPS;
}

static bool has_collected_old_space(const scene *s) {
    return is_g1(s) ? collections(s).mixed : collections(s).concurrent;
}

/* Each thread that ends is replaced, so threads come and go during cycles. */
static void run_players(scene *s, plan rules) {
    rules.mailboxes = lull_globals_new(s->m, MAILBOXES);
    rules.shelves = lull_globals_new(s->m, SHELVES);
    guest *players[THREADS];
    for (int i = 0; i < MIN_PLAYERS || (i < MAX_PLAYERS && !has_collected_old_space(s)); i++) {
        if (i >= THREADS) guest_join(s, players[i % THREADS]);
        players[i % THREADS] = guest_start(s, play, &rules);
    }
    for (int i = 0; i < THREADS; i++) guest_join(s, players[i]);
    assert_true(has_collected_old_space(s));
    print_message("%zu young, %zu mixed, %zu concurrent and %zu full collections\n",
                  count_events(s, "young", NULL), count_events(s, "mixed", NULL),
                  (size_t)collections(s).concurrent, count_events(s, "full", NULL));
}

#define CROWDED "workers=4 concurrent-threads=2 pacing=on "

static void the_heap_matches_the_model_in_a_small_heap(void **state) {
    scene *s = scene_open(*state, CROWDED "heap=2m block-size=4k eden=128k start-occupancy=auto "
                                          "max-age=2 mark-stack=2k pause-target=2ms");
    run_players(s, (plan){.ballast = 800, .max_payload = 200, .steps_per_request = 4000});
    assert_true(collections(s).young > 10);
    scene_close(s);
}

static void the_heap_matches_the_model_under_parallel_evacuation(void **state) {
    scene *s = scene_open(*state, CROWDED "heap=24m eden=3m start-occupancy=10 max-age=1");
    run_players(s, (plan){.ballast = 4000, .max_payload = 600, .steps_per_request = 40000});
    read_events(s);
    size_t parallel = 0;
    for (const lull_event *event = s->events; event < s->events + s->event_count; event++)
        parallel += event->type == LULL_EVENT_PAUSE && strcmp(event->kind, "full") != 0 &&
                    event->pause.workers > 1;
    assert_true(parallel > 0);
    scene_close(s);
}

static void the_heap_matches_the_model_with_eden_promoted_in_place(void **state) {
    scene *s = scene_open(*state, CROWDED "heap=8m block-size=4k eden=128k start-occupancy=10 "
                                          "stress-in-place=2 poison verify=off");
    run_players(s, (plan){.ballast = 800, .max_payload = 200, .steps_per_request = 4000});
    assert_true(counter(s, "promoted_in_place_bytes") > s->heap->blocks.capacity / 2);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(the_heap_matches_the_model_in_a_small_heap),
        ON_BOTH(the_heap_matches_the_model_under_parallel_evacuation),
        ON_BOTH(the_heap_matches_the_model_with_eden_promoted_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
