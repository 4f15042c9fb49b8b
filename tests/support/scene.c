#include "scene.h"
#include "shapes.h"
#include <errno.h>
#include <lull/kit/detail/words.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DEFAULTS                                                                                   \
    "heap=4m block-size=16k eden=256k workers=2 concurrent-threads=1 pacing=off "                  \
    "start-occupancy=100 event-buffer=65536 waste=0 verify"

enum { HANG_SECONDS = 120, EVENTS_PER_READ = 64 };

/* It waits as an idle collector thread does, so destroying the heap lets it go too. */
static void hold_leader(lull_thread *leader, const char *point, void *context) {
    scene *s = context;
    const char *wanted = LULL_ACQUIRE(s->hold_point);
    if (!wanted || strcmp(wanted, point) != 0) return;
    LULL_SET(s->hold_point, NULL);
    LULL_SET(s->held, true);
    lull_enter_blocking(&leader->mutator);
    sem_post(&s->arrived);
    for (;;) {
        uint32_t seen = lull_signal_read(&s->heap->attention);
        if (!LULL_ACQUIRE(s->held) || LULL_GET(s->heap->closing)) break;
        lull_signal_wait(&s->heap->attention, seen, 0);
    }
    lull_leave_blocking(&leader->mutator);
}

void release_leader(scene *s) {
    LULL_RELEASE(s->held, false);
    lull_signal_raise(&s->heap->attention);
}

static void attach(scene *s) {
    s->m = required(lull_attach(s->heap, NULL), "cannot attach");
    s->roots = lull_frame_push(s->m, SCENE_ROOTS);
}

static bool takes(const lull_collector *collector, const char *word) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    return lull_option_find(lull_heap_options(), name)
               ? lull_collector_uses(collector, name)
               : lull_option_find(lull_collector_options(collector), name) != NULL;
}

scene *scene_open_bare(const lull_collector *collector, const char *base, const char *options) {
    char all[512];
    snprintf(all, sizeof all, "%s %s", base, options);
    lull_error error = {LULL_OK};
    scene *s = required(calloc(1, sizeof *s), "no memory");
    s->heap = required(lull_heap_create(collector, all, &error), error.message);
    s->heap->up.yield = hold_leader;
    s->heap->up.yield_context = s;
    s->random = test_seed();
    sem_init(&s->arrived, 0, 0);
    register_shapes(s);
    attach(s);
    return s;
}

scene *scene_open_with(const lull_collector *collector, const char *options) {
    char taken[256] = "", *end = taken;
    const char *defaults = DEFAULTS;
    for (lull_word word; lull_next_word(&defaults, &word);)
        if (takes(collector, word.text)) end += sprintf(end, "%s ", word.text);
    return scene_open_bare(collector, taken, options);
}

const lull_collector *named(const char *collector) {
    lull_error error = {LULL_OK};
    const lull_collector *found = lull_collector_find(collector, &error);
    if (!found) fail_msg("%s", error.message);
    return found;
}

scene *scene_open(const char *collector, const char *options) {
    return scene_open_with(named(collector), options);
}

void scene_destroy(scene *s) {
    lull_detach(s->m);
    assert_true(lull_heap_destroy(s->heap, NULL));
    sem_destroy(&s->arrived);
    free(s->events);
    free(s);
}

void scene_close(scene *s) {
    finish_cycle(s);
    assert_sound(s);
    scene_destroy(s);
}

bool is_g1(const scene *s) { return strcmp(lull_collector_name(s->heap->collector), "g1") == 0; }

void assert_sound(scene *s) {
    lull_error error;
    if (!lull_verify(s->m, &error)) fail_msg("%s", error.message);
}

void assert_broken(scene *s, const char *invariant, lull_ref holder, const void *slot) {
    char opening[96], owner[96] = "";
    snprintf(opening, sizeof opening, "%s: slot %p,", invariant, slot);
    if (holder) snprintf(owner, sizeof owner, "%s %p", lull_type_of(s->m, holder)->name, holder);
    lull_error error = {LULL_OK};
    assert_false(lull_verify(s->m, &error));
    assert_int_equal(error.status, LULL_CORRUPT);
    if (!strstr(error.message, opening) || !strstr(error.message, owner))
        fail_msg("'%s' lacks '%s' or '%s'", error.message, opening, owner);
}

void run_cycle_to(scene *s, const char *point) {
    bool resuming = LULL_GET(s->held);
    if (!resuming) lull_await_cycle(s->m);
    LULL_RELEASE(s->hold_point, point);
    if (resuming)
        release_leader(s);
    else
        lull_collect(s->m, LULL_COLLECT_CONCURRENT);
    await_post(s, &s->arrived);
}

void finish_cycle(scene *s) {
    release_leader(s);
    lull_await_cycle(s->m);
}

void run_cycle(scene *s) {
    finish_cycle(s);
    uint64_t before = collections(s).concurrent;
    lull_collect(s->m, LULL_COLLECT_CONCURRENT);
    lull_await_cycle(s->m);
    assert_int_equal(collections(s).concurrent, before + 1);
}

const char *const *cycle_points(const scene *s) {
    static const char *const cms[] = {"mark", "preclean", "remark", "sweep", NULL};
    static const char *const g1[] = {"mark",    "remark", "reclaim", "rebuild",
                                     "cleanup", "clear",  NULL};
    return is_g1(s) ? g1 : cms;
}

bool is_pause(const char *point) {
    return strcmp(point, "remark") == 0 || strcmp(point, "cleanup") == 0;
}

void read_events(scene *s) {
    for (size_t count = EVENTS_PER_READ; count == EVENTS_PER_READ; s->event_count += count) {
        size_t bytes = (s->event_count + EVENTS_PER_READ) * sizeof *s->events;
        s->events = required(realloc(s->events, bytes), "no memory");
        count = lull_events_read(s->heap, s->events + s->event_count, EVENTS_PER_READ);
    }
}

static bool matches(const char *wanted, const char *name) {
    return !wanted || (name && strcmp(wanted, name) == 0);
}

size_t count_events(scene *s, const char *kind, const char *cause) {
    read_events(s);
    size_t count = 0;
    for (size_t i = 0; i < s->event_count; i++)
        count += matches(kind, s->events[i].kind) && matches(cause, s->events[i].cause);
    return count;
}

uint64_t counter(const scene *s, const char *name) {
    lull_counter counters[LULL_MAX_COUNTERS];
    for (size_t i = lull_counters_read(s->heap, counters); i-- > 0;)
        if (matches(name, counters[i].name)) return counters[i].value;
    fail_msg("there is no counter %s", name);
    return 0;
}

lull_collection_counts collections(const scene *s) { return lull_stats_read(s->heap).collections; }

void await_post(scene *s, sem_t *semaphore) {
    struct timespec deadline = {time(NULL) + HANG_SECONDS};
    lull_enter_blocking(s->m);
    while (sem_timedwait(semaphore, &deadline) != 0)
        if (errno != EINTR) required(NULL, "what the test waits for has not happened");
    lull_leave_blocking(s->m);
}

struct guest {
    scene scene;
    guest_main *run;
    void *context;
    pthread_t thread;
    bool succeeded;
    lull_error last_error;
};

static void *guest_thread(void *argument) {
    guest *g = argument;
    attach(&g->scene);
    g->succeeded = g->run(&g->scene, g->context);
    g->last_error = *lull_last_error(g->scene.m);
    lull_detach(g->scene.m);
    return NULL;
}

guest *guest_start(scene *host, guest_main *run, void *context) {
    guest *g = required(malloc(sizeof *g), "no memory");
    *g = (guest){
        {host->heap, .node = host->node, host->vector, host->blob, lull_random(&host->random)},
        run,
        context};
    assert_int_equal(pthread_create(&g->thread, NULL, guest_thread, g), 0);
    return g;
}

void guest_join(scene *host, guest *g) {
    lull_enter_blocking(host->m);
    pthread_join(g->thread, NULL);
    lull_leave_blocking(host->m);
    guest ended = *g;
    free(g);
    if (!ended.succeeded) fail_msg("a guest failed, last with '%s'", ended.last_error.message);
}
