/* What a heap holds for the layers of core. A collector needs none of it. */
#ifndef LULL_KIT_PARTS_H
#define LULL_KIT_PARTS_H

#include <lull/kit/base.h>

/* Each part's state is defined in its own file or folder, and no other can look inside. */
typedef struct lull_parts {
    uint32_t generation; /* Of the process that has the heap's threads. */
    struct lull_machine *machine;

    struct lull_arenas *arenas;
    struct lull_packet_pool *packets;
    struct lull_numa *numa; /* Also on one node, if anything is bound or simulated. */

    struct lull_event_ring *events;
    struct lull_counter_table *counters;
    struct lull_profiler *profiler; /* NULL unless an option asks for one. */

    struct lull_mentions *mentions;
    struct lull_policy_instance *policies;

    struct lull_type_table *types;

    struct lull_safepoints *safepoints;
    struct lull_pause_list *pauses;
    struct lull_spawned *spawned;
    struct lull_gang *gang;
    struct lull_cores *cores;
    struct lull_pause_costs *pause_costs;

    lull_verifier *verifier;

    struct lull_free_lists *salvage;
    bool salvaging, keeps_salvage;
    size_t salvaged_bytes; /* Since the holes were last forgotten. */

    const struct lull_driver *driver;
    struct lull_sizing *sizing;
    struct lull_overdue *overdue;

    struct lull_printer *printer;
} lull_parts;

/* A layer calls only those below it, so what it needs from above is one of these. */
typedef struct lull_upcalls {
    /* Telemetry's, both optional. */
    void (*event_recorded)(lull_heap *heap, const lull_event *event);
    lull_corruption_handler *on_corruption;
    void *corruption_context;

    /* The threads'. The first two run with the world stopped, and from the fifth on they are
     * optional. */
    void (*pause_begun)(lull_pause *pause);
    void (*pause_ending)(lull_pause *pause);
    void (*collection_requested)(lull_thread *thread);
    void (*restart_after_fork)(lull_thread *thread);
    void (*print_event)(lull_thread *thread, const lull_event *event);
    void (*mutator_attached)(lull_heap *heap); /* With the world lock held. */
    void (*flush_logs)(lull_thread *thread);
    void (*flush_cards)(lull_heap *heap); /* At the start of a pause. */

    /* Tracing's. */
    void (*marking_begun)(lull_heap *heap);
    void (*salvage_block)(lull_heap *heap, uint32_t block); /* A pinned one; it clears the marks. */

    /* The spaces', optional. */
    void (*old_space_grew)(lull_heap *heap, size_t bytes);
    void (*slot_written)(const lull_heap *heap, lull_slot *slot); /* By reference processing. */

    /* A test's, at each named step of a cycle. */
    void (*yield)(lull_thread *thread, const char *point, void *context);
    void *yield_context;
} lull_upcalls;

#endif
