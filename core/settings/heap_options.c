/* The options that every heap takes. */
#include "memory/numa/numa.h"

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
    {"cores", LULL_OPTION_COUNT, SETTING(cores), "auto", 1, LULL_MAX_CPUS,
     "The cores that mutators and collector share. Auto: from affinity and quota, as they change"},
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
    {"contention", LULL_OPTION_FLAG, SETTING(contention), "off", 0, 1,
     "Measure each lock, and each phase's work and critical path"},
    {"counters", LULL_OPTION_TEXT, SETTING(counters), "none",
     .help =
         "Count up to 8 of the CPU's or the kernel's events by phase, such as cycles,page-faults"},
    {"time-barriers", LULL_OPTION_FLAG, SETTING(time_barriers), "off", 0, 1,
     "Sample how much of the mutators' time goes to the barriers' slow paths"},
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

const lull_option *lull_heap_options(void) { return heap_options; }
