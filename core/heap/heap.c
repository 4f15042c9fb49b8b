/* Creating and destroying a heap. */
#include "heap/sizing.h"
#include "numa/numa.h"
#include <errno.h>
#include <lull/kit/options.h>
#include <lull/kit/young.h>
#include <string.h>
#include <sys/mman.h>

#define SETTING(field) offsetof(lull_heap_settings, field)

static const char *const policies[] = {
    [LULL_POLICY_LULL] = "lull", [LULL_POLICY_HOTSPOT] = "hotspot", NULL};

static const char *const destinations[] = {
    [SURVIVORS_STAY] = "stay", [SURVIVORS_FOLLOW] = "follow", NULL};

static const lull_option heap_options[] = {
    {"heap", LULL_OPTION_SIZE, SETTING(bytes), "256M", 64 * LULL_KIB, LULL_TIB,
     "The whole object heap, nursery and copy reserve included. Auto: it sizes itself",
     .takes_auto = true},
    {"initial-heap", LULL_OPTION_SIZE, SETTING(initial_bytes), "auto", 64 * LULL_KIB, LULL_TIB,
     "Start at this size, grow with the live data and shrink again. Auto: the whole heap"},
    {"policy", LULL_OPTION_CHOICE, SETTING(policy), "lull",
     .help = "Whose defaults the other options have", .choices = policies},
    {"pause-target", LULL_OPTION_TIME, SETTING(pause_target_ns), "10ms", 50 * LULL_MICROSECOND,
     60000 * LULL_MILLISECOND, "The longest that a pause should take"},
    {"workers", LULL_OPTION_COUNT, SETTING(workers), "auto", 1, 256,
     "Threads that may share a pause's work. Auto: from the cores that the process may use"},
    {"block-size", LULL_OPTION_SIZE, SETTING(block_bytes), "auto", 4 * LULL_KIB, 32 * LULL_MIB,
     "The heap's unit, and a region; a power of two. Auto: 1/2048 of the heap, from 8K to 64K; "
     "more past 16G"},
    {"numa", LULL_OPTION_TEXT, SETTING(numa), "auto",
     .help = "Where the heap lies: local, interleave, first-touch, bind:NODES or remote. Auto: "
             "local on several nodes"},
    {"numa-survivors", LULL_OPTION_CHOICE, SETTING(numa_survivors), "stay",
     .help = "Whether a copied object stays on its node, or follows the worker that reaches it",
     .choices = destinations},
    {"numa-steal", LULL_OPTION_FLAG, SETTING(numa_steal), "off", 0, 1,
     "Let an idle worker copy for another node that has workers of its own"},
    {"remote-price", LULL_OPTION_PERCENT, SETTING(remote_price), "auto", 100, 10000,
     "The predicted cost of work on another node's region. Auto: from the nodes' distances"},
    {"bind", LULL_OPTION_TEXT, SETTING(bind), "none",
     .help = "One CPU for each mutator: none, compact, spread, or a list such as 0-3,8"},
    {"bind-collector", LULL_OPTION_TEXT, SETTING(bind_collector), "shared",
     .help = "The collector's CPUs: shared with the mutators, apart from them, or a list"},
    {"topology", LULL_OPTION_TEXT, SETTING(topology), "none",
     .help = "Simulate a machine: an hwloc XML file, or such as \"pack:2 numa:1 core:4 pu:1\""},
    {"verify", LULL_OPTION_FLAG, SETTING(verify), "off", 0, 1,
     "Check the heap before and after every pause"},
    {"pretouch", LULL_OPTION_FLAG, SETTING(pretouch), "off", 0, 1,
     "Touch the whole heap at the start, so that no page fault comes later"},
    {"ignore-requests", LULL_OPTION_FLAG, SETTING(ignore_requests), "off", 0, 1,
     "Ignore the program's requests to collect"},
    {"concurrent-requests", LULL_OPTION_FLAG, SETTING(concurrent_requests), "off", 0, 1,
     "Serve a request for a full collection with a concurrent cycle"},
    {"soft-idle", LULL_OPTION_TIME, SETTING(soft_idle_ns), "1s", 0, 3600000 * LULL_MILLISECOND,
     "How long a soft reference may go unread, for each MiB that is free"},
    {"print-log", LULL_OPTION_FLAG, SETTING(print_log), "off", 0, 1,
     "Print a log in HotSpot's format on standard error, after each pause"},
    {"event-buffer", LULL_OPTION_COUNT, SETTING(events), "4096", 16, 1 << 24,
     "Events that the heap holds until they are read"},
    {"map-heap", LULL_OPTION_FLAG, SETTING(map_heap), "off", 0, 1,
     "Record a map of the heap, and the old regions chosen, at each pause"},
    {"census", LULL_OPTION_FLAG, SETTING(census), "off", 0, 1,
     "Collect fully and often enough to find the peak live data to within a tenth"},
    {"step-size", LULL_OPTION_COUNT, SETTING(step_size), "2048", 1, 1 << 20,
     "Objects in one step of marking. A small value also sets workers on small evacuations"},
    {"stress-every", LULL_OPTION_COUNT, SETTING(stress_every), "0", 0, 1000000000,
     "Collect at every Nth allocation; 0 for never"},
    {"stress-cycles", LULL_OPTION_FLAG, SETTING(stress_cycles), "off", 0, 1,
     "Start a concurrent cycle as soon as the last one has ended"},
    {"stress-failures", LULL_OPTION_COUNT, SETTING(stress_failures), "0", 0, 1000000000,
     "Make every Nth evacuation or promotion fail for some objects; 0 for never"},
    {"poison", LULL_OPTION_FLAG, SETTING(poison), "off", 0, 1,
     "Overwrite memory as it is freed, so that a stale reference fails at once"},
    {0},
};

enum { MIN_BLOCKS = 8, MAX_AUTO_BLOCKS = 1 << 18 };

const lull_collector *lull_collector_of(const lull_heap *heap) { return heap->collector; }

const lull_option *lull_heap_options(void) { return heap_options; }

static size_t default_block_bytes(size_t heap_bytes) {
    size_t bytes = lull_clamp(heap_bytes / 2048, 8 * LULL_KIB, 64 * LULL_KIB);
    return (size_t)1 << lull_log2(lull_max(bytes, heap_bytes / MAX_AUTO_BLOCKS));
}

/* Past eight workers, each further core brings less than it costs in coordination. */
static unsigned default_workers(unsigned cores) {
    return cores <= 8 ? cores : (unsigned)lull_min(8 + (cores - 8) * 5 / 8, 256);
}

static bool resolve_settings(runtime *rt, lull_error *error) {
    lull_heap_settings *settings = &rt->heap.settings;
    if (!lull_numa_init(rt, error)) return false;
    if (settings->bytes == LULL_AUTO) lull_self_sizing_init(rt);
    if (settings->initial_bytes == LULL_AUTO) settings->initial_bytes = settings->bytes;
    if (!lull_option_given(&rt->heap, "heap"))
        settings->bytes = lull_max(settings->bytes, settings->initial_bytes);
    if (settings->initial_bytes > settings->bytes)
        return lull_fail_contradiction(&rt->heap, "initial-heap", "heap",
                                       "a heap cannot start above its maximum", error);
    if (!lull_collector_uses(rt->heap.collector, "pause-target"))
        lull_ignore_pause_target(&rt->heap, "has no way to");
    if (!lull_collector_uses(rt->heap.collector, "workers")) settings->workers = 1;
    if (settings->workers == LULL_AUTO) settings->workers = default_workers(rt->machine.cores);
    if (settings->block_bytes == LULL_AUTO)
        settings->block_bytes = default_block_bytes(settings->bytes);
    if (settings->block_bytes & (settings->block_bytes - 1))
        return lull_fail(error, LULL_INVALID, "%.90s: block-size must be a power of two",
                         lull_option_given(&rt->heap, "block-size"));
    if (settings->bytes / settings->block_bytes < MIN_BLOCKS)
        return lull_fail_contradiction(&rt->heap, "heap", "block-size",
                                       "the heap has fewer than 8 blocks", error);
    settings->initial_bytes = lull_max(settings->initial_bytes, MIN_BLOCKS * settings->block_bytes);
    if (settings->pretouch && settings->initial_bytes > rt->machine.memory_bytes)
        return lull_fail(error, LULL_INVALID,
                         "a heap of %s cannot be touched: this process may use only %s of memory",
                         lull_format_size(settings->initial_bytes).text,
                         lull_format_size(rt->machine.memory_bytes).text);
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
    return true;
}

static bool start(runtime *rt, const char *options, lull_error *error) {
    lull_heap *heap = &rt->heap;
    rt->generation = lull_generation;
    lull_parking_init(&heap->world);
    if (!lull_machine_probe(&rt->machine, error) || !lull_arenas_create(rt)) return false;
    heap->cores = rt->machine.cores;
    heap->state = lull_metadata_new(heap, heap->collector->state_bytes);
    return heap->state && lull_options_apply(heap, options, error) && resolve_settings(rt, error) &&
           lull_blocks_init(heap) && (LULL_HOSTED_MODEL || lull_types_init(rt)) &&
           lull_packets_init(rt) && lull_events_init(rt) && lull_stalls_init(rt) &&
           lull_references_init(heap) && lull_salvage_init(rt) && lull_gang_init(rt) &&
           (!heap->settings.verify || lull_verifier_init(rt)) &&
           heap->collector->start(heap, error) && refuse_idle_options(heap, error) &&
           (!heap->young || lull_young_check_sizes(heap->young, error));
}

static void dispose(runtime *rt) {
    lull_join_spawned(rt);
    lull_clean_up(rt);
    munmap(rt, sizeof *rt);
}

lull_heap *lull_heap_create_as_given(const lull_collector *collector, const char *options,
                                     lull_error *error) {
    if (!collector || !lull_collector_validate(collector, error)) return NULL;
    lull_error cause = {LULL_OK};
    runtime *rt = lull_map(sizeof *rt);
    if (rt) rt->heap.collector = collector;
    if (rt && start(rt, options, &cause)) {
        lull_begin_printing(rt);
        return &rt->heap;
    }
    if (cause.status == LULL_OK)
        lull_fail(&cause, LULL_SYSTEM, "cannot get the memory or the threads for a heap: %s",
                  strerror(errno));
    if (error) *error = cause;
    if (rt) dispose(rt);
    return NULL;
}

bool lull_heap_destroy(lull_heap *heap, lull_error *error) {
    if (!heap) return true;
    if (lull_is_inherited(heap)) return lull_fail_forked(error);
    unsigned attached = LULL_ACQUIRE(heap->world.users); /* Pairs with lull_detach. */
    if (attached)
        return lull_fail(error, LULL_INVALID,
                         "cannot destroy a heap that %u mutators are attached to", attached);
    lull_stop_finalizer_thread(heap);
    dispose(runtime_of(heap));
    return true;
}
