/* Creating and destroying a heap. */
#include "heap/heap.h"
#include "heap/finalizers.h"
#include "hotspot/print.h"
#include "memory/numa/numa.h"
#include "objects/types.h"
#include "tracing/references/discovery.h"
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { MIN_BLOCKS = 8, MAX_AUTO_BLOCKS = 1 << 18 };

static size_t default_block_bytes(size_t heap_bytes) {
    size_t bytes = lull_clamp(heap_bytes / 2048, 8 * LULL_KIB, 64 * LULL_KIB);
    return (size_t)1 << lull_log2(lull_max(bytes, heap_bytes / MAX_AUTO_BLOCKS));
}

/* Past eight workers, each further core brings less than it costs in coordination. */
static unsigned default_workers(unsigned cores) {
    return cores <= 8 ? cores : (unsigned)lull_min(8 + (cores - 8) * 5 / 8, 256);
}

static bool resolve_settings(lull_heap *heap, lull_error *error) {
    lull_heap_settings *settings = &heap->settings;
    lull_machine *machine = heap->parts.machine;
    if (settings->cores != LULL_AUTO) machine->cores = (unsigned)settings->cores;
    heap->cores = machine->cores;
    if (!lull_numa_init(heap, lull_warning_of(heap), error)) return false;
    if (settings->bytes == LULL_AUTO) lull_self_sizing_choose_limits(heap);
    if (settings->initial_bytes == LULL_AUTO) settings->initial_bytes = settings->bytes;
    if (!lull_option_given(heap, "heap"))
        settings->bytes = lull_max(settings->bytes, settings->initial_bytes);
    if (settings->initial_bytes > settings->bytes)
        return lull_fail_contradiction(heap, "initial-heap", "heap",
                                       "a heap cannot start above its maximum", error);
    if (!lull_collector_uses(heap->collector, "pause-target"))
        lull_ignore_pause_target(heap, "has no way to");
    if (!lull_collector_uses(heap->collector, "workers")) settings->workers = 1;
    if (settings->workers == LULL_AUTO) settings->workers = default_workers(machine->cores);
    if (settings->block_bytes == LULL_AUTO)
        settings->block_bytes = default_block_bytes(settings->bytes);
    if (settings->block_bytes & (settings->block_bytes - 1))
        return lull_fail(error, LULL_INVALID, "%.90s: block-size must be a power of two",
                         lull_option_given(heap, "block-size"));
    if (settings->bytes / settings->block_bytes < MIN_BLOCKS)
        return lull_fail_contradiction(heap, "heap", "block-size",
                                       "the heap has fewer than 8 blocks", error);
    settings->initial_bytes = lull_max(settings->initial_bytes, MIN_BLOCKS * settings->block_bytes);
    if (settings->pretouch && settings->initial_bytes > machine->memory_bytes)
        return lull_fail(error, LULL_INVALID,
                         "a heap of %s cannot be touched: this process may use only %s of memory",
                         lull_format_size(settings->initial_bytes).text,
                         lull_format_size(machine->memory_bytes).text);
    return true;
}

static bool refuse_idle_options(const lull_heap *heap, lull_error *error) {
    const char *name = heap->collector->name;
    if (heap->settings.stress_cycles && !heap->cycle)
        return lull_fail(error, LULL_INVALID, "stress-cycles: %s has no concurrent cycle", name);
    if (heap->settings.concurrent_requests && !heap->cycle && !heap->collector->is_in_cycle)
        return lull_fail(error, LULL_INVALID, "%s: %s has no concurrent cycle",
                         lull_option_given(heap, "concurrent-requests"), name);
    if (heap->settings.concurrent_requests && heap->settings.ignore_requests)
        return lull_fail_contradiction(heap, "ignore-requests", "concurrent-requests",
                                       "an ignored request starts no cycle", error);
    if (heap->settings.stress_failures && !heap->young)
        return lull_fail(error, LULL_INVALID, "stress-failures: %s has no young generation", name);
    return (!heap->young || lull_young_check_sizes(heap->young, error)) &&
           (!heap->cycle || lull_cycle_check_options(heap->cycle, error));
}

static bool read_options(lull_heap *heap, const char *options, lull_error *error) {
    heap->parts.generation = lull_generation;
    heap->parts.machine = &whole(heap)->machine;
    if (!lull_machine_probe(heap->parts.machine, error) || !lull_arenas_create(heap)) return false;
    return (heap->state = lull_metadata_new(heap, heap->collector->state_bytes)) &&
           lull_options_apply(heap, options, error) && resolve_settings(heap, error);
}

/* From the bottom up. */
static bool set_up_layers(lull_heap *heap, lull_error *error) {
    heap->up.pause_begun = lull_on_pause_begun;
    heap->up.pause_ending = lull_on_pause_ending;
    heap->up.restart_after_fork = lull_restart_after_fork;
    return lull_blocks_init(heap) && lull_packets_init(heap) && lull_events_init(heap) &&
           lull_counters_init(heap) && lull_profiler_init(heap, error) &&
           (LULL_HOSTED_MODEL || lull_types_init(heap)) && lull_cores_init(heap) &&
           lull_world_init(heap) && lull_gang_init(heap) && lull_references_init(heap) &&
           (!heap->settings.verify || lull_verifier_init(heap)) && lull_salvage_init(heap) &&
           lull_control_init(heap);
}

static bool start_collector(lull_heap *heap, lull_error *error) {
    return heap->collector->start(heap, error) && refuse_idle_options(heap, error) &&
           lull_policies_publish(heap, error) &&
           (!heap->settings.time_barriers || lull_start_barrier_sampler(heap)) &&
           (!heap->settings.print_log || lull_begin_printing(heap));
}

static void dispose(lull_heap *heap) {
    lull_join_spawned(heap);
    lull_arenas_destroy(heap);
    munmap(heap, sizeof(whole_heap));
}

lull_heap *lull_heap_create_as_given(const lull_collector *collector, const char *options,
                                     lull_error *error) {
    if (!collector || !lull_collector_validate(collector, error)) return NULL;
    lull_error cause = {LULL_OK};
    lull_heap *heap = lull_map(sizeof(whole_heap));
    if (heap) heap->collector = collector;
    if (heap && read_options(heap, options, &cause) && set_up_layers(heap, &cause) &&
        start_collector(heap, &cause))
        return heap;
    if (cause.status == LULL_OK)
        lull_fail(&cause, LULL_SYSTEM, "cannot get the memory or the threads for a heap: %s",
                  strerror(errno));
    if (error) *error = cause;
    if (heap) dispose(heap);
    return NULL;
}

bool lull_heap_destroy(lull_heap *heap, lull_error *error) {
    if (!heap) return true;
    if (lull_is_inherited(heap)) return lull_fail_forked(error);
    unsigned attached = lull_attached_users(heap);
    if (attached)
        return lull_fail(error, LULL_INVALID,
                         "cannot destroy a heap that %u mutators are attached to", attached);
    lull_stop_finalizer_thread(heap);
    dispose(heap);
    return true;
}
