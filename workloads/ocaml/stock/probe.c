/* Times the pauses of OCaml's own collector, and reports them to the tool as a heap of lull does.
 *
 * The runtime has hooks around a minor collection and a major slice, and compacts inside the
 * latter. It has none around what Gc.major, Gc.full_major and Gc.compact do, so stock.cmake sends
 * those calls through the two wrappers here. Threads take turns, so only one is ever in here. */
#define CAML_INTERNALS
#define CAML_NAME_SPACE
#include "stream_writer.h"
#include <caml/freelist.h>
#include <caml/major_gc.h>
#include <caml/mlvalues.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Two pieces of work are one pause if the program allocated nothing between them, and had less than
 * this to do anything else. */
enum { JOINING_GAP_NS = 20000 };

static const char young[] = "young", slice[] = "slice", full[] = "full";

static bool is_measured;
static lull_event current; /* The last pause, which may still grow. It has no kind at first. */
static uint64_t pause_cpu_start_ns, allocated_at_last_end;
static uint64_t minor_collections_seen, incremental_cycles, full_pauses;
static intnat compactions_seen, cycles_seen;
static lull_stats reported;

static uint64_t read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static uint64_t bytes_of(double words) { return (uint64_t)words * sizeof(value); }

static uint64_t young_bytes(void) {
    return (uint64_t)(Caml_state->young_alloc_end - Caml_state->young_ptr) * sizeof(value);
}

static uint64_t used_bytes(void) {
    return ((uint64_t)Caml_state->stat_heap_wsz - caml_fl_cur_wsz) * sizeof(value) + young_bytes();
}

static uint64_t with_minor_heap(intnat major_words) {
    return ((uint64_t)major_words + Caml_state->minor_heap_wsz) * sizeof(value);
}

static void set_counter(lull_stream *stream, const char *name, uint64_t total) {
    uint64_t *counter = lull_stream_counter(stream, name);
    if (counter) *counter = total;
}

static void report_totals(lull_stream *stream) {
    const caml_domain_state *state = Caml_state;
    double born_old =
        state->stat_major_words + (double)caml_allocated_words - state->stat_promoted_words;
    lull_stats stats = {.collections = {.young = (uint64_t)state->stat_minor_collections,
                                        .concurrent = incremental_cycles,
                                        .full = full_pauses},
                        .capacity_bytes = with_minor_heap(state->stat_top_heap_wsz),
                        .committed_bytes = with_minor_heap(state->stat_heap_wsz),
                        .allocated_bytes =
                            bytes_of(state->stat_minor_words + born_old) + young_bytes()};
    lull_stream_add_stats(stream, &reported, &stats);
    set_counter(stream, "promoted_bytes", bytes_of(state->stat_promoted_words));
    set_counter(stream, "compactions", (uint64_t)state->stat_compactions);
}

static uint64_t allocated_young_bytes(void) {
    return bytes_of(Caml_state->stat_minor_words) + young_bytes();
}

static bool continues_pause(uint64_t now_ns) {
    return current.kind && allocated_young_bytes() == allocated_at_last_end &&
           now_ns - (current.start_ns + current.duration_ns) < JOINING_GAP_NS;
}

static void begin_pause(void) {
    lull_stream *stream = current.kind ? lull_stream_enter() : NULL;
    if (stream) {
        lull_stream_put(stream, &current);
        lull_stream_leave();
    }
    static __thread uint32_t thread;
    if (!thread) thread = (uint32_t)gettid();
    pause_cpu_start_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
    current = (lull_event){LULL_EVENT_PAUSE,
                           thread,
                           young,
                           "allocation",
                           read_clock(CLOCK_MONOTONIC),
                           .pause = {.used_before = used_bytes(),
                                     .young_before = young_bytes(),
                                     .led_by_mutator = true,
                                     .workers = 1}};
}

static void begin_part(void) {
    if (!continues_pause(read_clock(CLOCK_MONOTONIC))) begin_pause();
}

static void add_to_phase(const char *name, uint64_t ns) {
    lull_pause_details *pause = &current.pause;
    uint32_t index = 0;
    while (index < pause->phase_count && strcmp(pause->phases[index].name, name) != 0) index++;
    if (index == pause->phase_count) pause->phases[pause->phase_count++].name = name;
    pause->phases[index].ns += ns;
}

/* A pause is full if any part is, and otherwise a slice if any part is. It is drafted at once, in
 * case of _exit. */
static void end_part(const char *phase, const char *kind) {
    uint64_t now_ns = read_clock(CLOCK_MONOTONIC);
    add_to_phase(phase, now_ns - (current.start_ns + current.duration_ns));
    full_pauses += kind == full && current.kind != full;
    if (kind != young && current.kind != full) current.kind = kind;
    current.duration_ns = now_ns - current.start_ns;
    current.pause.cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - pause_cpu_start_ns;
    current.pause.used_after = used_bytes();
    current.pause.young_after = young_bytes();
    current.pause.heap_bytes = with_minor_heap(Caml_state->stat_heap_wsz);
    allocated_at_last_end = allocated_young_bytes();
    compactions_seen = Caml_state->stat_compactions;
    cycles_seen = Caml_state->stat_major_collections;
    lull_stream *stream = lull_stream_enter();
    if (!stream) return;
    lull_stream_draft(stream, &current);
    report_totals(stream);
    lull_stream_leave();
}

static void end_minor_collection(void) {
    minor_collections_seen++;
    end_part("minor", young);
}

static void end_slice(void) {
    incremental_cycles += Caml_state->stat_major_collections > cycles_seen;
    if (Caml_state->stat_compactions == compactions_seen)
        end_part("slice", slice);
    else
        end_part("compact", full);
}

static void end_requested(const char *phase) {
    current.cause = "request";
    end_part(phase, full);
}

/* The linker fixes these names. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void __real_caml_finish_major_cycle(void), __wrap_caml_finish_major_cycle(void);
void __real_caml_compact_heap(intnat policy), __wrap_caml_compact_heap(intnat policy);

void __wrap_caml_finish_major_cycle(void) {
    if (is_measured) begin_part();
    __real_caml_finish_major_cycle();
    if (is_measured) end_requested("major");
}

void __wrap_caml_compact_heap(intnat policy) {
    if (is_measured) begin_part();
    __real_caml_compact_heap(policy);
    if (is_measured) end_requested("compact");
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

__attribute__((constructor)) static void install(void) {
    lull_stream *stream = lull_stream_enter();
    if (!stream) {
        lull_stream_count_foreign_heap();
        return;
    }
    stream->description.collector = lull_stream_copy(stream, "stock");
    stream->description.log_dialect = lull_stream_copy(stream, "serial");
    stream->description.numa_policy = lull_stream_copy(stream, "none");
    lull_stream_count_heap(stream);
    lull_stream_leave();
    is_measured = true;
    caml_minor_gc_begin_hook = caml_major_slice_begin_hook = begin_part;
    caml_minor_gc_end_hook = end_minor_collection;
    caml_major_slice_end_hook = end_slice;
}

__attribute__((destructor)) static void settle(void) {
    lull_stream *stream = Caml_state ? lull_stream_enter() : NULL;
    if (!stream) return;
    report_totals(stream);
    /* These went unseen because the program put hooks of its own in place of the probe's. */
    stream->totals.stats.events_dropped +=
        (uint64_t)Caml_state->stat_minor_collections - minor_collections_seen;
    stream->unsettled_heaps--;
    lull_stream_leave();
}
