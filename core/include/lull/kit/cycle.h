/* Concurrent cycles: the threads that run them, when they start, and the pacing of mutators.
 *
 * A collector writes its cycle as straight-line code, which runs on the cycle's leader thread. Each
 * phase is a step function that the leader, its helpers and mutators that are asked to assist call
 * until nothing is left. Pauses happen between steps. A full collection aborts the cycle and resets
 * the collector's state itself; every call below that can reach a safepoint then returns false, and
 * the cycle must return without touching anything. */
#ifndef LULL_KIT_CYCLE_H
#define LULL_KIT_CYCLE_H

#include <lull/kit/heap.h>
#include <lull/kit/policy.h>

typedef struct lull_concurrent_phase {
    const char *name;
    lull_step *step;
    void *context;
    size_t expected; /* Of what the steps return. */
    /* How far, in percent, the cycle will have come on its way to giving memory back. */
    unsigned progress_after;
} lull_concurrent_phase;

typedef struct lull_cycle_hooks {
    bool (*run)(lull_heap *heap); /* Returns false if it was aborted. */
    /* Any running thread may ask. */
    lull_occupancy (*occupancy)(const lull_heap *heap);
    /* Where allocation starts cycles: the bytes that have ever come into this one's generation. By
     * default, all that has been allocated. */
    uint64_t (*growth)(const lull_heap *heap);
} lull_cycle_hooks;

typedef struct lull_cycle {
    lull_heap *heap;
    uint64_t start_occupancy, predicts, threads, pacing, pacer, trigger; /* The options. */
    lull_thread *leader;
    struct lull_cycle *next; /* Another of the heap's. */
    struct lull_cycle_state *state;
} lull_cycle;

/* Rows for the option table of `owner`, a struct whose member `cycle` is a lull_cycle. */
#define LULL_CYCLE_OPTIONS(owner)                                                                  \
    LULL_ROW("start-occupancy", LULL_OPTION_PERCENT, offsetof(owner, cycle.start_occupancy),       \
             "auto", 0, 100,                                                                       \
             "Start a cycle when the old generation is this full. Auto: by prediction"),           \
        LULL_ROW(                                                                                  \
            "predict-start", LULL_OPTION_FLAG, offsetof(owner, cycle.predicts), "auto", 0, 1,      \
            "Start a cycle when it would end only just in time. Auto: without a start-occupancy"), \
        LULL_ROW("concurrent-threads", LULL_OPTION_COUNT, offsetof(owner, cycle.threads), "auto",  \
                 1, 256, "Collector threads beside the mutators. Auto: a quarter of the workers"), \
        LULL_ROW("pacing", LULL_OPTION_FLAG, offsetof(owner, cycle.pacing), "on", 0, 1,            \
                 "Make allocating threads help a cycle that has fallen behind"),                   \
        LULL_POLICY_OPTION("pacer", offsetof(owner, cycle.pacer),                                  \
                           "The policy for how long they help", "built-in", NULL),                 \
        LULL_POLICY_OPTION("trigger", offsetof(owner, cycle.trigger),                              \
                           "The policy for when a cycle starts", "built-in", NULL)

/* For cycles that begin in a pause. See also <lull/kit/flight.h>. */
bool lull_cycle_init(lull_cycle *cycle, lull_heap *heap, lull_cycle_hooks hooks);

/* For cycles that allocation and requests start, and whose leader makes their first pause. A thread
 * that finds no memory does not wait: `collect` is called, and may end the cycle in that pause. */
bool lull_cycle_init_degenerating(lull_cycle *cycle, lull_heap *heap, lull_cycle_hooks hooks);

/* A further cycle, whose phases may be open while those of `first` are: a young generation's, say.
 * It has threads of its own and the options of `first`, and mutators help both. Only the collector
 * decides when it is due, starts it, aborts it and counts it. It processes no references, so it
 * takes a further marker, and ends a marking with lull_cycle_remark. */
bool lull_cycle_init_beside(lull_cycle *cycle, lull_cycle *first, lull_cycle_hooks hooks);

/* In a pause. */
bool lull_cycle_is_running(const lull_cycle *cycle);
bool lull_cycle_is_due(const lull_cycle *cycle);
void lull_cycle_start(lull_cycle *cycle);
void lull_cycle_abort(lull_cycle *cycle);

/* On the leader. */
bool lull_cycle_phase(lull_cycle *cycle, lull_concurrent_phase phase);
bool lull_cycle_poll(lull_cycle *cycle);
bool lull_cycle_handshake(lull_cycle *cycle);
bool lull_cycle_visit_parked(lull_cycle *cycle);   /* Finishes lull_visit_roots. */
bool lull_cycle_visit_sleepers(lull_cycle *cycle); /* Finishes lull_visit_on_waking. */
bool lull_cycle_pause(lull_cycle *cycle, lull_pause *pause, const char *kind);

/* What the marking is likely to find, for a phase's `expected`. */
size_t lull_cycle_expected_live(const lull_cycle *cycle);

/* Memory is coming back: the trigger learns how long that took, and pacing ends. */
void lull_cycle_delivered(lull_cycle *cycle);

/* Ends a marking whose barrier logs work for `phase`, which shares the marking phase's progress.
 * Handshakes fetch the logs until little is left; then, in a "remark" pause, `prepare` runs and the
 * phase's steps finish the job. If that would pass the pause target, the mutators go on and all
 * this is tried again. If there are references to clear, that is done beside the mutators, and a
 * second remark follows. Returns true with the pause still open. */
bool lull_cycle_remark(lull_cycle *cycle, lull_pause *pause, lull_concurrent_phase phase,
                       void (*prepare)(lull_pause *pause));

#endif
