/* The list of a heap's threads. It changes under the world lock, and observers read it under a lock
 * of its own, so that they can look even while a pause is stuck. */
#include "threads/nodes.h"
#include "threads/safepoints.h"
#include <errno.h>
#include <lull/roots.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* With its cards. */
#define ROOT_STACK_BYTES                                                                           \
    (LULL_ROOT_STACK_SLOTS * sizeof(lull_root) / LULL_ROOT_CARD_BYTES * (LULL_ROOT_CARD_BYTES + 1))

bool lull_world_init(lull_heap *heap) {
    lull_safepoints *safepoints = heap->parts.safepoints =
        lull_metadata_new(heap, sizeof *safepoints);
    if (!safepoints) return false;
    lull_ring_clear(&heap->world.active);
    lull_ring_clear(&safepoints->parked);
    lull_ring_clear(&safepoints->unvisited);
    return lull_stalls_init(heap) && lull_pause_costs_init(heap);
}

/* Pairs with the release in lull_detach. */
unsigned lull_attached_users(const lull_heap *heap) {
    return LULL_ACQUIRE(safepoints_of(heap)->users);
}

static lull_thread *new_thread(lull_heap *heap) {
    lull_thread *thread = lull_metadata_new(heap, sizeof *thread);
    if (!thread) return NULL;
    thread->heap = heap;
    thread->mutator.watch_floor = &heap->blocks.watch_floor;
    thread->mutator.block_kinds = heap->blocks.kinds;
    thread->mutator.block_shift = (uint8_t)heap->blocks.shift;
    thread->mutator.logged_fields = heap->logged_fields.words;
    thread->mutator.sticky_marks = heap->has_sticky_marks ? heap->marks.words : NULL;
    return thread;
}

/* With the world lock held. An observer takes only the list's, since a pause may be stuck. */
static void link_locked(lull_thread *thread) {
    lull_world *world = &thread->heap->world;
    lull_safepoints *safepoints = safepoints_of(thread->heap);
    thread->number = safepoints->linked++;
    lull_link_insert(&world->active, &thread->link);
    lull_lock_take(&safepoints->list_lock);
    thread->next = world->first;
    if (thread->next) thread->next->previous = thread;
    world->first = thread;
    lull_lock_drop(&safepoints->list_lock);
}

static void unlink_locked(lull_thread *thread) {
    lull_thread **link = thread->previous ? &thread->previous->next : &thread->heap->world.first;
    lull_link_remove(&thread->link);
    lull_lock_take(&safepoints_of(thread->heap)->list_lock);
    if (thread->next) thread->next->previous = thread->previous;
    *link = thread->next;
    lull_lock_drop(&safepoints_of(thread->heap)->list_lock);
}

static bool admit(lull_thread *thread) {
    lull_world *world = &thread->heap->world;
    lull_safepoints *safepoints = safepoints_of(thread->heap);
    lull_lock_take_as(&safepoints->lock, LULL_WORLD_LOCK);
    bool admitted = world->mutators < LULL_MAX_MUTATORS;
    if (admitted) {
        thread->mutator.barriers = world->barriers;
        thread->mutator.watched_kinds = world->watched_kinds;
        thread->mutator.colours = world->colours;
        thread->hash_state = lull_random(&safepoints->hash_seeds);
        LULL_ADD(world->mutators, 1);
        LULL_ADD(world->active_mutators, 1);
        LULL_ADD(safepoints->users, !thread->is_own);
        link_locked(thread);
        if (thread->heap->up.mutator_attached) thread->heap->up.mutator_attached(thread->heap);
    }
    lull_lock_drop(&safepoints->lock);
    if (thread->heap->settings.stress_cycles) lull_signal_raise(&thread->heap->attention);
    return admitted;
}

static void free_mutator(lull_thread *thread) {
    if (thread->seating) lull_numa_unseat_mutator(thread);
    if (thread->root_base) munmap(thread->root_base, ROOT_STACK_BYTES);
    if (thread->holes) lull_metadata_free(thread->holes);
    lull_metadata_free(thread);
}

bool lull_shape_suits(const char *shape, const lull_collector *collector) {
    static const char inlined[] = "inlined:";
    if (strncmp(shape, inlined, strlen(inlined)) == 0)
        return strcmp(shape + strlen(inlined), collector->name) == 0;
    if (strcmp(shape, "coloured") == 0) return collector->access.follow;
    bool hooked = collector->access.load || collector->access.store;
    return strcmp(shape, "general") == 0 || (strcmp(shape, "unhooked") == 0 && !hooked);
}

static lull_mutator *attach(lull_heap *heap, bool is_own, lull_error *error) {
    lull_thread *thread = new_thread(heap);
    if (!thread || !(thread->root_base = lull_map(ROOT_STACK_BYTES))) {
        lull_fail(error, LULL_SYSTEM, "cannot get the memory for a mutator: %s", strerror(errno));
        if (thread) free_mutator(thread);
        return NULL;
    }
    lull_mutator *m = &thread->mutator;
    thread->is_own = is_own;
    m->root_top = m->root_watermark = thread->root_base;
    m->root_cards = (uint8_t *)((uintptr_t)(thread->root_base + LULL_ROOT_STACK_SLOTS) -
                                (uintptr_t)thread->root_base / LULL_ROOT_CARD_BYTES);
    m->root_limit = thread->root_base + LULL_ROOT_STACK_SLOTS;
    thread->id = (uint32_t)gettid();
    if (heap->parts.numa && !is_own && !lull_numa_seat_mutator(thread, error)) {
        free_mutator(thread);
        return NULL;
    }
    if (admit(thread)) {
        lull_profiler_meet_thread(heap);
        return m;
    }
    lull_fail(error, LULL_INVALID, "a heap takes at most %d mutators", LULL_MAX_MUTATORS);
    free_mutator(thread);
    return NULL;
}

lull_mutator *lull_attach_as(lull_heap *heap, const char *shape, lull_error *error) {
    if (lull_is_inherited(heap)) {
        lull_fail_forked(error);
        return NULL;
    }
    if (!lull_shape_suits(shape, heap->collector)) {
        lull_fail(error, LULL_INVALID,
                  "code that was compiled with %s barriers cannot run under %s", shape,
                  heap->collector->name);
        return NULL;
    }
    return attach(heap, false, error);
}

lull_mutator *lull_attach_own(lull_heap *heap) { return attach(heap, true, NULL); }

void lull_thread_flush(lull_thread *thread, lull_flush_reason reason) {
    const lull_heap *heap = thread->heap;
    if (heap->collector->flush && lull_is_mutator(thread)) heap->collector->flush(thread, reason);
    if (heap->up.flush_logs) heap->up.flush_logs(thread);
}

void lull_thread_retire(lull_thread *thread, lull_flush_reason reason) {
    lull_take_back_span(thread);
    if (thread->unreported_bytes) lull_report_allocation(thread);
    lull_thread_flush(thread, reason);
}

void lull_detach(lull_mutator *m) {
    lull_thread *thread = lull_thread_of(m);
    lull_world *world = &thread->heap->world;
    lull_safepoints *safepoints = safepoints_of(thread->heap);
    if (lull_is_inherited(thread->heap)) return;
    unsigned is_user = !thread->is_own;
    lull_world_lock(thread);
    lull_thread_retire(thread, LULL_FLUSH_FOR_DETACH);
    unlink_locked(thread);
    LULL_SUB(world->mutators, 1);
    LULL_SUB(world->active_mutators, 1);
    lull_lock_drop(&safepoints->lock);
    lull_profiler_part_with_thread(thread->heap);
    free_mutator(thread);
    /* Pairs with the acquire in lull_heap_destroy: this thread is done with the heap. */
    __atomic_fetch_sub(&safepoints->users, is_user, __ATOMIC_RELEASE);
}

size_t lull_mutators_read(lull_heap *heap, lull_mutator_info *infos, size_t max) {
    size_t count = 0;
    lull_lock_take(&safepoints_of(heap)->list_lock);
    LULL_EACH_THREAD (thread, heap) {
        if (!lull_is_mutator(thread) || count++ >= max) continue;
        uint32_t word = LULL_GET(thread->mutator.poll);
        bool stopped = word & POLL_AT_SAFEPOINT;
        bool awaited = !stopped && word & (POLL_STOP | POLL_HANDSHAKE);
        uint64_t since = LULL_GET(safepoints_of(heap)->awaited_since_ns);
        infos[count - 1] = (lull_mutator_info){
            thread->id, stopped, awaited, awaited && since ? lull_minus(lull_now_ns(), since) : 0};
    }
    lull_lock_drop(&safepoints_of(heap)->list_lock);
    return count;
}

lull_heap *lull_heap_of(const lull_mutator *m) { return ((const lull_thread *)m)->heap; }
const lull_error *lull_last_error(const lull_mutator *m) {
    return &((const lull_thread *)m)->error;
}

void lull_root_stack_full(lull_mutator *m) {
    lull_fail(&lull_thread_of(m)->error, LULL_OUT_OF_MEMORY,
              "the root stack is full: a thread may have %zu roots", LULL_ROOT_STACK_SLOTS);
}

void lull_set_barriers(lull_heap *heap, unsigned barriers, unsigned watched_kinds) {
    /* The floor may have risen above any block that was neither young nor watched. */
    unsigned covered = LULL_BLOCK_YOUNG | (heap->world.watched_kinds & LULL_BLOCK_TRACKED);
    if (watched_kinds & ~covered) lull_watch_down_to(&heap->blocks, 0);
    heap->world.barriers = (uint16_t)barriers;
    heap->world.watched_kinds = (uint16_t)watched_kinds;
    LULL_EACH_ACTIVE_THREAD (thread, heap) {
        thread->mutator.barriers = (uint16_t)barriers;
        thread->mutator.watched_kinds = (uint16_t)watched_kinds;
    }
}

void lull_set_colours(lull_heap *heap, unsigned old, unsigned young) {
    enum { EVEN_BITS = 0x55 };
    heap->world.colours = (lull_colours){{(uint8_t)old, (uint8_t)young},
                                         (uint8_t)(EVEN_BITS & ~(1U << old | 1U << young))};
    LULL_EACH_THREAD (thread, heap) thread->mutator.colours = heap->world.colours;
}

typedef struct collector_thread {
    lull_thread *thread;
    lull_thread_action *main;
    void *context;
} collector_thread;

static void *collector_main(void *argument) {
    const collector_thread *self = argument;
    self->thread->id = (uint32_t)gettid();
    lull_profiler_meet_thread(self->thread->heap);
    self->main(self->thread, self->context);
    return NULL;
}

void lull_charge_own_thread(lull_heap *heap) {
    lull_cost rest = lull_cost_end(heap, &(lull_cost){0});
    lull_charge_concurrent(heap, &(lull_charge){"concurrent", "other", rest});
}

bool lull_thread_start(lull_heap *heap, const char *name, lull_thread_action *main, void *context) {
    collector_thread *self = lull_metadata_new(heap, sizeof *self);
    lull_thread *thread = new_thread(heap);
    if (!self || !thread) return false;
    *self = (collector_thread){thread, main, context};
    thread->mutator.poll = POLL_AT_SAFEPOINT;
    lull_lock_take_as(&safepoints_of(heap)->lock, LULL_WORLD_LOCK);
    link_locked(thread);
    lull_lock_drop(&safepoints_of(heap)->lock);
    return lull_spawn(heap, name, collector_main, self);
}
