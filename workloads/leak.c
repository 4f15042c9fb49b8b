/* A server with a leak to find: some sessions put a listener in a global registry, and nothing
 * ever takes it out. */
#include "common.h"

enum { STEPS_PER_LISTENER = 8, SESSION_WORDS = 30, WARM_UP = 20000, OPS = 200000 };

typedef struct session {
    lull_header header;
    uint64_t number, state[SESSION_WORDS];
} session;

typedef struct listener {
    lull_header header;
    lull_slot next, session;
    uint64_t number;
} listener;

typedef struct registry {
    lull_header header;
    lull_slot first;
} registry;

typedef struct leak {
    lull_instance run;
    const lull_type *session_type, *listener_type;
    lull_root *sessions;
    lull_slot *registry;
    uint64_t listeners;
} leak;

static session *open_session(leak *self, size_t index) {
    session *fresh = new_object(&self->run, self->session_type);
    fresh->number = next_random(&self->run);
    table_set(&self->run, self->sessions, index, fresh);
    return fresh;
}

static void subscribe(leak *self, lull_ref subscriber) {
    lull_mutator *m = self->run.m;
    listener *fresh = new_keeping(&self->run, self->listener_type, &subscriber, NULL);
    registry *all = lull_load(m, self->registry);
    fresh->number = ((session *)subscriber)->number;
    lull_init(m, fresh, &fresh->session, subscriber);
    lull_init(m, fresh, &fresh->next, lull_load(m, &all->first));
    lull_store(m, all, &all->first, fresh);
    self->listeners++;
}

static void set_up(lull_instance *run) {
    leak *self = (leak *)run;
    self->session_type = define(run, (lull_type_spec){"session", sizeof(session)});
    self->listener_type =
        DEFINE(run, listener, offsetof(listener, next), offsetof(listener, session));
    self->registry = or_give_up(run, lull_globals_new(run->m, 1));
    lull_store(run->m, NULL, self->registry,
               new_object(run, DEFINE(run, registry, offsetof(registry, first))));
    self->sessions = hold(run, new_array(run, define_table(run), run->size));
    for (size_t index = 0; index < run->size; index++) open_session(self, index);
}

static void step(lull_instance *run, uint64_t number) {
    leak *self = (leak *)run;
    size_t index = below(run, run->size);
    fold(run, ((session *)table_get(run, self->sessions, index))->number);
    session *fresh = open_session(self, index);
    if (number % STEPS_PER_LISTENER == 0) subscribe(self, fresh);
}

static void finish(lull_instance *run) {
    leak *self = (leak *)run;
    registry *all = lull_load(run->m, self->registry);
    lull_root *at = hold(run, lull_load(run->m, &all->first));
    for (listener *each; (each = lull_root_get(at)); self->listeners--, lull_poll(run->m)) {
        const session *subscriber = lull_load(run->m, &each->session);
        require(run, subscriber->number == each->number, "a listener has the wrong session");
        fold(run, each->number);
        lull_root_set(run->m, at, lull_load(run->m, &each->next));
    }
    require(run, !self->listeners, "the registry has the wrong length");
}

/* With what the default number of steps leaks. */
static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    return (size + (WARM_UP + OPS) / STEPS_PER_LISTENER) * (sizeof(session) + sizeof(listener));
}

LULL_WORKLOAD(leak,
              .summary = "Replaces one of SIZE sessions, and leaks some: see --histogram, or run "
                         "out with --ops=100000000",
              .min_size = 1, .max_size = MAX_CHOICES, .default_size = 1000,
              .default_warmup = WARM_UP, .default_ops = OPS, .peak_live_bytes = peak_live_bytes,
              .instance_bytes = sizeof(leak), .set_up = set_up, .step = step, .finish = finish);
