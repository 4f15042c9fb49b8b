/* Reading what the calling thread has cost: its CPU time, and its perf events. */
#include "telemetry/profiler.h"
#include <string.h>
#include <unistd.h>

#define SEPARATORS ",+ "

static __thread struct {
    uint64_t booked_cpu_ns;
    lull_meter *meter; /* In the heap whose meters have this serial. */
    uint64_t serial;
} own __attribute__((tls_model("initial-exec")));

static bool find_events(lull_meters *meters, const char *names, lull_error *error) {
    if (lull_names_match(names, "none")) return true;
    for (size_t length; *(names += strspn(names, SEPARATORS)); names += length) {
        if (meters->event_count == LULL_MAX_PERF_EVENTS)
            return lull_fail(error, LULL_INVALID, "counters: at most %d are counted at once",
                             LULL_MAX_PERF_EVENTS);
        lull_perf_event *event = &meters->events[meters->event_count++];
        length = strcspn(names, SEPARATORS);
        if (length >= sizeof event->name)
            return lull_fail(error, LULL_INVALID, "counters: '%.40s...' is over %zu characters",
                             names, sizeof event->name - 1);
        memcpy(event->name, names, length);
        if (!lull_perf_event_find(event, error)) return false;
    }
    return true;
}

static void close_meter(lull_meters *meters, const lull_meter *meter) {
    for (unsigned i = 0; i < meters->event_count; i++) {
        meters->closed[i] += lull_perf_event_read(meter->files[i]);
        if (meter->files[i] >= 0) close(meter->files[i]);
    }
}

static void close_all(void *argument) {
    lull_meters *meters = argument;
    for (const lull_meter *meter = meters->first; meter; meter = meter->next)
        close_meter(meters, meter);
}

bool lull_meters_init(lull_heap *heap, lull_meters *meters, lull_error *error) {
    static uint64_t serials;
    meters->serial = LULL_ADD(serials, 1) + 1;
    return find_events(meters, lull_option_path(heap->settings.counters), error) &&
           lull_at_destroy(heap, close_all, meters);
}

/* With the lock held. */
static lull_meter **link_to_own(lull_meters *meters) {
    lull_meter **link = &meters->first;
    for (int thread = gettid(); *link && (*link)->thread != thread;) link = &(*link)->next;
    return link;
}

static lull_meter *own_meter(const lull_heap *heap) {
    lull_meters *meters = &heap->parts.profiler->meters;
    if (!meters->event_count) return NULL;
    if (own.serial == meters->serial) return own.meter;
    lull_lock_take_as(&meters->lock, NULL);
    lull_meter **link = link_to_own(meters);
    if (!*link && (*link = lull_metadata_new((lull_heap *)heap, sizeof **link))) {
        (*link)->thread = gettid();
        for (unsigned i = 0; i < meters->event_count; i++)
            if (((*link)->files[i] = lull_perf_event_open(&meters->events[i])) < 0)
                LULL_SET(meters->missing, meters->missing | 1U << i);
    }
    own.meter = *link;
    own.serial = meters->serial;
    lull_lock_drop(&meters->lock);
    return own.meter;
}

void lull_profiler_meet_thread(const lull_heap *heap) {
    if (!lull_is_profiled(heap)) return;
    own_meter(heap);
    if (heap->settings.contention) lull_thread_tallies = &heap->parts.profiler->locks;
}

void lull_profiler_part_with_thread(const lull_heap *heap) {
    if (!lull_is_profiled(heap)) return;
    if (lull_thread_tallies == &heap->parts.profiler->locks) lull_thread_tallies = NULL;
    lull_meters *meters = &heap->parts.profiler->meters;
    lull_lock_take_as(&meters->lock, NULL);
    lull_meter **link = link_to_own(meters), *meter = *link;
    if (meter) {
        *link = meter->next;
        close_meter(meters, meter);
        lull_metadata_free(meter);
    }
    own.serial = 0;
    lull_lock_drop(&meters->lock);
}

/* The files that a child inherits count its parent's threads. */
void lull_profiler_reset_in_child(const lull_heap *heap) {
    if (!lull_is_profiled(heap)) return;
    lull_meters *meters = &heap->parts.profiler->meters;
    close_all(meters);
    meters->first = NULL;
    own.serial = 0;
}

void lull_meters_read_all(lull_meters *meters, uint64_t *totals) {
    lull_lock_take_as(&meters->lock, NULL);
    for (unsigned i = 0; i < meters->event_count; i++) {
        totals[i] = meters->closed[i];
        for (const lull_meter *meter = meters->first; meter; meter = meter->next)
            totals[i] += lull_perf_event_read(meter->files[i]);
    }
    lull_lock_drop(&meters->lock);
}

/* What the thread has cost, less what has been booked. */
lull_cost lull_cost_begin(const lull_heap *heap) {
    uint64_t cpu_ns = lull_thread_cpu_ns();
    if (cpu_ns < own.booked_cpu_ns) own.booked_cpu_ns = 0; /* A fork has reset the clock. */
    lull_cost unbooked = {cpu_ns - own.booked_cpu_ns};
    const lull_meter *meter = lull_is_profiled(heap) ? own_meter(heap) : NULL;
    for (unsigned i = 0; meter && i < heap->parts.profiler->meters.event_count; i++)
        unbooked.events[i] = lull_minus(lull_perf_event_read(meter->files[i]), meter->booked[i]);
    return unbooked;
}

lull_cost lull_cost_end(const lull_heap *heap, const lull_cost *begun) {
    lull_cost cost = lull_cost_begin(heap);
    own.booked_cpu_ns += cost.cpu_ns = lull_minus(cost.cpu_ns, begun->cpu_ns);
    lull_meter *meter = lull_is_profiled(heap) ? own_meter(heap) : NULL;
    for (unsigned i = 0; meter && i < LULL_MAX_PERF_EVENTS; i++)
        meter->booked[i] += cost.events[i] = lull_minus(cost.events[i], begun->events[i]);
    return cost;
}
