/* The child's side of a round: play, audit, drop everything, and see that it is reclaimed. */
#include "dialect.h"
#include "round.h"
#include "tool/tool.h"
#include "turns.h"
#include <inttypes.h>
#include <lull/kit/detail/measuring.h>
#include <lull/kit/nursery.h>
#include <lull/kit/verifier.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct match {
    game game;
    const round_plan *plan;
    unsigned finished;
    lull_signal one_finished;
} match;

static lull_heap *create_heap(const round_plan *plan, journal *log, bool has_cycle,
                              bool has_young) {
    char *options = round_options(plan, has_cycle, has_young);
    lull_error error;
    lull_heap *heap = lull_heap_create(plan->collector, options, &error);
    if (!heap) journal_fail(log, 0, 0, &error);
    free(options);
    return heap;
}

/* The verifier names a referent by its reference or by its header, as far as it got. */
static uint32_t id_of_culprit(const model *shadow, lull_ref culprit) {
    uint32_t id = id_at(shadow, culprit);
    return id ? id : id_at(shadow, object_at(culprit));
}

static void verifier_failed(const lull_error *error, void *context) {
    const model *shadow = context;
    lull_ref const *culprits = lull_verifier_of(shadow->heap)->culprits;
    journal_fail(shadow->log, id_of_culprit(shadow, culprits[1]), id_at(shadow, culprits[0]),
                 error);
}

static void *play(void *argument) {
    player *self = argument;
    match *round = (match *)self->game;
    player_attach(self);
    while (LULL_ADD(round->game.shadow.log->operations, 1) < round->plan->operations)
        player_take_turn(self);
    player_leave(self);
    __atomic_fetch_add(&round->finished, 1, __ATOMIC_SEQ_CST);
    lull_signal_raise(&round->one_finished);
    return NULL;
}

static void attach(client *self) {
    lull_error error;
    if (!(self->m = lull_attach(self->model->heap, &error)))
        journal_fail(self->model->log, 0, 0, &error);
    after_attaching(self);
}

/* It holds no root, so it can leave the heap to the players. */
static void step_back(const game *played, const client *self) {
    if (!played->lonely) {
        lull_enter_blocking(self->m);
        return;
    }
    before_detaching(self);
    lull_detach(self->m);
}

static void run_players(match *round, client *self) {
    const round_plan *plan = round->plan;
    player *players = must_allocate(plan->threads * sizeof *players);
    uint64_t seeds = plan->seed + UINT32_MAX;
    round->game.calm = lull_random(&seeds) % 2;
    begin_play(self, &round->game, lull_random(&seeds));
    const lull_nurseries *nurseries = self->model->heap->nurseries;
    round->game.lonely = nurseries && nurseries->bytes && plan->seed / 2 % 4;
    step_back(&round->game, self);
    for (uint32_t i = 0; i < plan->threads; i++) {
        players[i] =
            (player){{&round->game.shadow, NULL, i + 1}, &round->game, lull_random(&seeds)};
        pthread_t thread;
        if (plan->scheduled ? lull_thread_scheduler->spawn(&thread, play, &players[i])
                            : pthread_create(&thread, NULL, play, &players[i]))
            journal_fail(round->game.shadow.log, 0, 0,
                         &(lull_error){LULL_SYSTEM, "cannot start a thread"});
        pthread_detach(thread);
    }
    for (uint32_t seen; seen = lull_signal_read(&round->one_finished),
                        __atomic_load_n(&round->finished, __ATOMIC_SEQ_CST) < plan->threads;)
        lull_signal_wait(&round->one_finished, seen, 0);
    if (round->game.lonely)
        attach(self);
    else
        lull_leave_blocking(self->m);
    free(players);
}

static void check_everything(const client *self, game *played) {
    audit(self);
    check_extras(self);
    check_contest(self, played);
    lull_error error;
    if (!lull_verify(self->m, &error)) verifier_failed(&error, self->model);
}

/* Elsewhere a large object may fail, for want of a run of blocks. Here there is one. */
static void check_large_object(const client *self) {
    needed(self, create(self, BLOB, 3 * (uint32_t)self->model->heap->blocks.size).ref);
}

void round_play(const round_plan *plan, journal *log) {
    lull_heap *heap = create_heap(plan, log, false, false);
    bool has_cycle = heap->cycle, has_young = heap->young;
    lull_heap_destroy(heap, NULL);
    if (plan->scheduled) turns_begin(plan->seed, log);
    heap = create_heap(plan, log, has_cycle, has_young);

    static match round;
    round = (match){.game.without = plan->without, .plan = plan};
    model *shadow = &round.game.shadow;
    *shadow = (model){heap, log};
    lull_on_corruption(heap, verifier_failed, shadow);
    set_up_heap(shadow);
    client self = {shadow};
    attach(&self);
    model_init(&self, (plan->operations + 1) * OBJECTS_PER_OPERATION);
    set_up_extras(&self);
    begin_contest(&self, &round.game);
    begin_watching(&self);

    run_players(&round, &self);
    check_everything(&self, &round.game);
    if (plan->collector->reclaims_within != LULL_NEVER_RECLAIMS) {
        collect_as_declared(&self);
        check_everything(&self, &round.game);
        check_reclaiming(&self, &round.game);
    }
    check_large_object(&self);
    log->collections = lull_stats_read(heap).collections;
    before_detaching(&self);
    lull_detach(self.m);
    /* Joining threads is a wait that the scheduler cannot see. */
    if (!plan->scheduled) lull_heap_destroy(heap, NULL);
    log->passed = true;
    _exit(0);
}
