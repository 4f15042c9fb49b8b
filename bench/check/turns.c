#include "turns.h"
#include <errno.h>
#include <lull/kit/scheduler.h>
#include <sched.h>
#include <semaphore.h>

enum {
    MAX_ACTORS = 1024,
    POINT_NS = 100, /* What passing a point, or reading the clock, is taken to cost. */
    LEAST_SLEEP_NS = 1000,
    POINTS_PER_MOOD = 5000,
};

typedef struct actor {
    sem_t turn;
    void *(*main)(void *);
    void *argument;
    const uint32_t *watched; /* It waits while this holds `value`. */
    uint32_t value;
    uint64_t wake_ns;
    uint64_t weight;
    bool ended;
} actor;

/* Only the thread whose turn it is touches this, and the semaphores order the turns. */
static struct {
    journal *log;
    actor actors[MAX_ACTORS], *current;
    unsigned count;
    uint64_t random, now_ns, points, switch_one_in, mapped;
} stage;

static uint64_t below(uint64_t bound) { return lull_random(&stage.random) % bound; }

/* Races hide at both extremes: threads in lock-step, and one that is starved for long. */
static void change_mood(void) {
    stage.switch_one_in = UINT64_C(4) << below(6);
    for (unsigned i = 0; i < stage.count; i++) stage.actors[i].weight = UINT64_C(1) << 2 * below(3);
}

static bool is_blocked(const actor *each) {
    return each->ended || (each->watched && LULL_GET(*each->watched) == each->value);
}

static actor *choose(void) {
    for (;;) {
        actor *chosen = NULL;
        uint64_t total = 0, first_wake = UINT64_MAX;
        for (actor *each = stage.actors; each < stage.actors + stage.count; each++) {
            if (is_blocked(each)) continue;
            first_wake = lull_min(first_wake, each->wake_ns);
            if (each->wake_ns <= stage.now_ns && below(total += each->weight) < each->weight)
                chosen = each;
        }
        if (chosen) return chosen;
        if (first_wake == UINT64_MAX)
            journal_fail(stage.log, 0, 0,
                         &(lull_error){LULL_CORRUPT, "hang: every thread is waiting for another"});
        stage.now_ns = first_wake;
    }
}

static void await_turn(actor *self) {
    while (sem_wait(&self->turn)) {
    }
    self->watched = NULL;
}

static void hand_over(const char *point) {
    actor *self = stage.current, *next = choose();
    bool ended = self->ended;
    journal *log = stage.log;
    if (next != self) {
        unsigned from = (unsigned)(self - stage.actors), to = (unsigned)(next - stage.actors);
        log->switches[log->switch_count++ % JOURNAL_SWITCHES] =
            (struct thread_switch){point, from, to};
        log->schedule_digest =
            (log->schedule_digest ^ stage.points ^ (uint64_t)to << 48) * 0x100000001b3;
    }
    stage.current = next;
    sem_post(&next->turn);
    if (!ended) await_turn(self);
}

static void may_switch(const char *point) {
    stage.now_ns += POINT_NS;
    if (++stage.points % POINTS_PER_MOOD == 0) change_mood();
    if (!below(stage.switch_one_in)) hand_over(point);
}

static void give_way(uint64_t ns) {
    stage.current->wake_ns = stage.now_ns + lull_max(ns, LEAST_SLEEP_NS);
    hand_over("sleep");
}

static void wait_while(const uint32_t *watched, uint32_t value) {
    stage.current->watched = watched;
    stage.current->value = value;
    hand_over("blocked");
}

/* A spin on the clock is over in a few turns. */
static uint64_t now_ns(void) { return stage.now_ns += 5 * POINT_NS; }

/* Far from where the kernel puts anything, with a gap after each mapping. It is only a hint. */
static void *place(size_t bytes) {
    uintptr_t address = ((uintptr_t)1 << 45) + stage.mapped;
    stage.mapped += lull_round_up(bytes, 2 * LULL_MIB) + 2 * LULL_MIB;
    return (void *)address;
}

static int spawn(pthread_t *handle, void *(*main)(void *), void *argument);

static const lull_scheduler scheduler = {may_switch, give_way, wait_while, now_ns, spawn, place};

static actor *enrol(void *(*main)(void *), void *argument) {
    actor *fresh = &stage.actors[stage.count++];
    *fresh = (actor){.main = main, .argument = argument, .weight = 4};
    sem_init(&fresh->turn, 0, 0);
    return fresh;
}

static void *act(void *argument) {
    actor *self = argument;
    lull_thread_scheduler = &scheduler;
    await_turn(self);
    self->main(self->argument);
    self->ended = true;
    hand_over("exit");
    return NULL;
}

static int spawn(pthread_t *handle, void *(*main)(void *), void *argument) {
    if (stage.count == MAX_ACTORS) return EAGAIN;
    actor *fresh = enrol(main, argument);
    int failure = pthread_create(handle, NULL, act, fresh);
    if (failure) fresh->ended = true;
    return failure;
}

void turns_begin(uint64_t seed, journal *log) {
    /* On one core a switch is quick, and the heap counts the same cores on any machine. */
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);

    stage.log = log;
    stage.random = seed;
    stage.now_ns = LULL_MILLISECOND;
    stage.current = enrol(NULL, NULL);
    change_mood();
    lull_thread_scheduler = &scheduler;
}
