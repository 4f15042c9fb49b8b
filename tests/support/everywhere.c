#include "everywhere.h"
#include <lull/kit/detail/measuring.h>
#include <lull/kit/detail/references.h>
#include <lull/kit/marker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct staging {
    const scenario *scenario;
    const lull_collector *collector;
    char name[160], options[256];
} staging;

static void play(void **state) {
    const staging *self = *state;
    scene *s = scene_open_with(self->collector, self->options);
    self->scenario->play(s);
    scene_close(s);
}

static unsigned ways_of(const lull_collector *collector) {
    if (!lull_collector_reclaims(collector)) return 0;
    lull_error error = {LULL_OK};
    lull_heap *heap = lull_heap_create(collector, "heap=4m", &error);
    /* Debian's jemalloc for arm64 has pages of 64 KiB, which small heaps' blocks cannot hold. */
    if (!heap && strstr(error.message, "jemalloc's page")) return 0;
    heap = required(heap, error.message);
    unsigned ways = BY_FULL;
    if (heap->marker && heap->marker->lists_references)
        ways |= BY_CYCLE | (heap->cycle ? BY_HELD_CYCLE : 0);
    lull_heap_destroy(heap, NULL);
#ifdef __SANITIZE_THREAD__
    if (!(ways & BY_HELD_CYCLE)) return 0; /* Its time goes to those with threads of their own. */
#endif
    return ways;
}

static int play_on(const lull_collector *collector, const scenario *scenarios, size_t count) {
    enum { MOST_STAGINGS = 64 };
    staging stagings[MOST_STAGINGS];
    struct CMUnitTest tests[MOST_STAGINGS];
    size_t staged = 0;
    unsigned ways = ways_of(collector);
    for (const scenario *each = scenarios; each < scenarios + count; each++) {
        for (unsigned way = BY_FULL; way <= BY_HELD_CYCLE; way *= 2) {
            if (!(each->ways & ways & way)) continue;
            staging *next = required(staged < MOST_STAGINGS ? &stagings[staged] : NULL, "too many");
            *next = (staging){each, collector};
            snprintf(next->name, sizeof next->name, "%s (%s%s)", each->name,
                     lull_collector_name(collector), way == BY_FULL ? "" : ", in cycles");
            snprintf(next->options, sizeof next->options, "%s %s", each->options,
                     way == BY_CYCLE ? "concurrent-requests" : "");
            tests[staged++] = (struct CMUnitTest){next->name, play, .initial_state = next};
        }
    }
    return staged &&
           _cmocka_run_group_tests(lull_collector_name(collector), tests, staged, NULL, NULL);
}

int play_everywhere(const scenario *scenarios, size_t count) {
    static const char *const plug_ins[] = {
        PLUG_IN_FOLDER "/starter.so", PLUG_IN_FOLDER "/generational.so",
        PLUG_IN_FOLDER "/concurrent.so", PLUG_IN_FOLDER "/baker.so"};
    int failed = 0;
    for (const lull_collector *const *each = lull_collectors(); *each; each++)
        failed |= play_on(*each, scenarios, count);
    for (size_t i = 0; i < LULL_COUNT_OF(plug_ins); i++) {
        lull_error error = {LULL_OK};
        failed |= play_on(required((void *)lull_collector_load(plug_ins[i], &error), error.message),
                          scenarios, count);
    }
    return failed;
}

void make_old(scene *s) {
    finish_cycle(s);
    lull_collect_because(lull_thread_of(s->m), LULL_COLLECT_FULL, "request");
}

void reclaim(scene *s) { lull_collect(s->m, LULL_COLLECT_FULL); }

void hold_items(scene *s, size_t count) { set_root(s, HOLDER, new_vector(s, count)); }

void *item(scene *s, size_t index) {
    return lull_load(s->m, &((vector *)rooted(s, HOLDER))->items[index]);
}

void set_item(scene *s, size_t index, lull_ref value) {
    vector *all = rooted(s, HOLDER);
    lull_store(s->m, all, &all->items[index], value);
}

lull_ref new_reference(scene *s, lull_strength strength, lull_ref referent) {
    return required(lull_reference_new(s->m, strength, referent, rooted(s, SCRATCH), NULL),
                    lull_last_error(s->m)->message);
}

lull_ref new_finalizable(scene *s, size_t id, lull_finalizer *finalizer, void *context) {
    return required(lull_finalize(s->m, new_node(s, id), finalizer, context),
                    lull_last_error(s->m)->message);
}

void count_finalization(lull_mutator *m, lull_ref object, void *count) {
    (void)m, (void)object;
    LULL_ADD(*(size_t *)count, 1);
}

bool is_cleared(scene *s, lull_ref reference) {
    return lull_reference_refers_to(s->m, reference, NULL);
}

typedef struct crowd {
    guest_main *run;
    void *context;
    unsigned returned;
} crowd;

static bool run_and_report(scene *s, void *context) {
    crowd *all = context;
    bool succeeded = all->run(s, all->context);
    LULL_ADD(all->returned, 1);
    return succeeded;
}

void reclaim_beside(scene *s, guest_main *run, void *context) {
    crowd all = {run, context};
    guest *guests[CROWD];
    for (size_t i = 0; i < CROWD; i++) guests[i] = guest_start(s, run_and_report, &all);
    while (LULL_GET(all.returned) < CROWD) {
        reclaim(s);
        /* Back-to-back pauses could keep the others from ever running. */
        lull_enter_blocking(s->m);
        lull_sleep(LULL_MILLISECOND);
        lull_leave_blocking(s->m);
    }
    for (size_t i = 0; i < CROWD; i++) guest_join(s, guests[i]);
}

void assert_failed(scene *s, lull_status status, const char *part) {
    const lull_error *error = lull_last_error(s->m);
    if (!strstr(error->message, part)) fail_msg("'%s' lacks '%s'", error->message, part);
    assert_int_equal(error->status, status);
}
