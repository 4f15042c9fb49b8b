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
} lull_cycle_hooks;

typedef struct lull_cycle {
    lull_heap *heap;
    uint64_t start_occupancy, predicts, threads, pacing; /* The options. */
    lull_cycle_hooks hooks;
    lull_thread *leader;

    lull_trigger trigger;
    lull_occupancy at_start;
    uint64_t start_ns, last_growth_ns;

    uint64_t started, ended; /* Cycles, aborted ones too. */
    bool aborted;
    size_t headroom_at_start; /* For mutators to read. */
    uint64_t slice_ns; /* Of a mutator's help, if it is not to follow from the pause target. */

    bool in_flight; /* See <lull/kit/flight.h>. Then this lock is over the trigger and the start. */
    lull_lock start_lock;
    uint64_t allocated_at_sample;
    uint64_t claimed_bytes; /* By mutators, with what was taken back from them unused. */

    lull_concurrent_phase phase;
    LULL_CACHE_ALIGNED uint32_t steppers; /* How many are in a step, or that nobody may enter. */
    bool phase_open, crowded;
    size_t done;
    uint32_t progress_before, progress; /* In millionths. */
    uint32_t nappers;
    lull_signal relief; /* Raised when pacing ends, and when the cycle does. */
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
                 "Make allocating threads help a cycle that has fallen behind")

bool lull_cycle_init(lull_cycle *cycle, lull_heap *heap, lull_cycle_hooks hooks);

/* In a pause. */
bool lull_cycle_is_running(const lull_cycle *cycle);
void lull_cycle_learn_growth(lull_cycle *cycle, size_t old_bytes);
/* The hook's, less a reserve for the large objects that have lately been allocated. Any thread. */
lull_occupancy lull_cycle_occupancy(const lull_cycle *cycle);
bool lull_cycle_is_due(const lull_cycle *cycle);
void lull_cycle_start(lull_cycle *cycle);
void lull_cycle_abort(lull_cycle *cycle);

/* On the leader. */
bool lull_cycle_phase(lull_cycle *cycle, lull_concurrent_phase phase);
bool lull_cycle_poll(lull_cycle *cycle);
bool lull_cycle_handshake(lull_cycle *cycle);
bool lull_cycle_visit_parked(lull_cycle *cycle); /* Finishes lull_visit_roots. */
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
