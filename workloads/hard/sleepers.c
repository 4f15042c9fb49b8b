/* Many attached threads that are blocked, a few of them deep in their stacks, beside one that
 * works. Now and then one wakes, checks its roots and replaces one. */
#include "hard.h"
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum { SHALLOW_FRAMES = 20, DEEP_EVERY = 250, ROOTS_PER_FRAME = 4, STACK_BYTES = 256 << 10 };

typedef struct sleepers_settings {
    uint64_t count, deep_frames, steps_per_waking;
} sleepers_settings;

static const lull_option options[] = {
    {"sleepers", LULL_OPTION_COUNT, offsetof(sleepers_settings, count), "200", 1, 30000,
     "Blocked threads for each working one"},
    {"deep-frames", LULL_OPTION_COUNT, offsetof(sleepers_settings, deep_frames), "10000", 1, 200000,
     "Of one sleeper in 250"},
    {"wake-every", LULL_OPTION_COUNT, offsetof(sleepers_settings, steps_per_waking), "20000", 1,
     UINT32_MAX, "Steps between wakings"},
    {0},
};

typedef struct sleeper {
    lull_instance run;
    struct sleepers *host;
    pthread_t thread;
    sem_t wake;
    size_t frames;
    uint64_t wakings;
} sleeper;

typedef struct sleepers {
    lull_instance run;
    const lull_type *item_type;
    lull_root *items;
    sleeper *all;
    sem_t ready;
} sleepers;

static void await(lull_mutator *m, sem_t *semaphore) {
    lull_enter_blocking(m);
    while (sem_wait(semaphore)) {
    }
    lull_leave_blocking(m);
}

static void check_frame(sleeper *self, const lull_root *frames, size_t frame) {
    if (id_of_item(lull_root_get(&frames[frame * ROOTS_PER_FRAME])) != frame)
        lull_give_up(&self->run,
                     &(lull_error){LULL_CORRUPT, "a blocked thread's root has lost its object"});
}

/* It wakes once more than `wakings`, to leave. */
static void *sleep_on(void *argument) {
    sleeper *self = argument;
    lull_instance *run = &self->run;
    lull_error error;
    if (!(run->m = lull_attach(lull_heap_of(self->host->run.m), &error))) lull_give_up(run, &error);
    lull_root *frames = or_give_up(run, lull_frame_push(run->m, self->frames * ROOTS_PER_FRAME));
    for (size_t frame = 0; frame < self->frames; frame++) {
        item *own = new_item(run, self->host->item_type, frame);
        for (size_t i = 0; i < ROOTS_PER_FRAME; i++)
            lull_root_set(run->m, &frames[frame * ROOTS_PER_FRAME + i], own);
    }
    sem_post(&self->host->ready);
    for (uint64_t woken = 0;
         await(run->m, &self->wake), woken < __atomic_load_n(&self->wakings, __ATOMIC_RELAXED);
         woken++) {
        check_frame(self, frames, below(run, self->frames));
        size_t top = self->frames - 1;
        lull_root_set(run->m, &frames[top * ROOTS_PER_FRAME],
                      new_item(run, self->host->item_type, top));
    }
    for (size_t frame = 0; frame < self->frames; frame++) check_frame(self, frames, frame);
    lull_detach(run->m);
    return NULL;
}

static void set_up(lull_instance *run) {
    sleepers *self = (sleepers *)run;
    const sleepers_settings *settings = run->settings;
    self->item_type = define_item(run);
    self->all = calloc(settings->count, sizeof *self->all);
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, STACK_BYTES);
    sem_init(&self->ready, 0, 0);
    for (size_t index = 0; index < settings->count; index++) {
        sleeper *each = self->all ? &self->all[index] : NULL;
        if (each)
            *each = (sleeper){
                *run, self, .frames = index % DEEP_EVERY ? SHALLOW_FRAMES : settings->deep_frames};
        if (!each || sem_init(&each->wake, 0, 0) ||
            pthread_create(&each->thread, &small_stack, sleep_on, each))
            lull_give_up(run, &(lull_error){LULL_SYSTEM, "cannot start so many threads"});
        await(run->m, &self->ready);
    }
    pthread_attr_destroy(&small_stack);
    self->items = hold_items(run, self->item_type, run->size);
}

static void step(lull_instance *run, uint64_t number) {
    sleepers *self = (sleepers *)run;
    const sleepers_settings *settings = run->settings;
    replace_item(run, self->item_type, self->items, number);
    if (number % settings->steps_per_waking) return;
    sleeper *chosen = &self->all[below(run, settings->count)];
    __atomic_fetch_add(&chosen->wakings, 1, __ATOMIC_RELAXED); /* The semaphore orders it. */
    sem_post(&chosen->wake);
}

static void finish(lull_instance *run) {
    sleepers *self = (sleepers *)run;
    size_t count = ((const sleepers_settings *)run->settings)->count;
    lull_enter_blocking(run->m);
    for (size_t index = 0; index < count; index++) sem_post(&self->all[index].wake);
    for (size_t index = 0; index < count; index++) pthread_join(self->all[index].thread, NULL);
    lull_leave_blocking(run->m);
    free(self->all);
}

static uint64_t peak_live_bytes(uint64_t size, const void *values) {
    const sleepers_settings *settings = values;
    size_t frames = settings->count * SHALLOW_FRAMES +
                    (settings->count / DEEP_EVERY + 1) * settings->deep_frames;
    return (size + frames) * (sizeof(item) + sizeof(lull_slot));
}

LULL_WORKLOAD(sleepers,
              .summary = "Replaces SIZE objects beside many blocked threads, some with deep stacks",
              .min_size = 1, .max_size = MAX_CHOICES, .default_size = 200000,
              .default_warmup = 200000, .default_ops = 1000000, .peak_live_bytes = peak_live_bytes,
              .options = options, .settings_bytes = sizeof(sleepers_settings),
              .instance_bytes = sizeof(sleepers), .set_up = set_up, .step = step, .finish = finish);
