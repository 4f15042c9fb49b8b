/* A heap's reports to the tool that launched the process. */
#include "heap/heap.h"
#include "platform/stream_writer.h"
#include <lull/gc_log.h>

/* The stream's lock covers it, and the list. */
typedef struct measured_heap {
    struct measured_heap *next;
    lull_heap *heap;
    lull_stats stats; /* These are as they were last reported. */
    struct {
        uint64_t value, *total;
    } counters[LULL_MAX_COUNTERS];
} measured_heap;

static measured_heap *unsettled;

static void describe_options(lull_stream *stream, const lull_heap *heap, const lull_option *table) {
    lull_stream_description *description = &stream->description;
    for (; table->name && description->option_count < LULL_STREAM_OPTIONS; table++) {
        uint64_t value = lull_heap_option(heap, table);
        lull_text formatted = lull_option_format(table, value);
        bool is_text = lull_option_is_text(table) && value;
        description->options[description->option_count++] = (struct lull_stream_option){
            lull_stream_copy(stream, table->name),
            lull_stream_copy(stream, is_text ? lull_option_path(value) : formatted.text)};
    }
}

static void describe(lull_stream *stream, const lull_heap *heap) {
    lull_stream_description *description = &stream->description;
    lull_gc_log_source source = lull_gc_log_source_of(heap);
    description->collector = lull_stream_copy(stream, source.collector);
    description->log_dialect = lull_stream_copy(stream, source.dialect);
    description->topology = lull_stream_copy(stream, source.topology);
    description->warning = lull_stream_copy(stream, lull_heap_warning(heap));
    description->numa_policy = lull_stream_copy(stream, lull_placement_read(heap).policy);
    describe_options(stream, heap, lull_heap_options());
    describe_options(stream, heap, lull_collector_options(heap->collector));
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++)
        if (lull_policy_of(heap, kind))
            describe_options(stream, heap, lull_policy_options(lull_policy_of(heap, kind)));
}

static void add_totals(lull_stream *stream, measured_heap *self) {
    lull_stats stats = lull_stats_read(self->heap);
    lull_stream_add_stats(stream, &self->stats, &stats);
    lull_counter counters[LULL_MAX_COUNTERS];
    for (size_t i = 0, count = lull_counters_read(self->heap, counters); i < count; i++) {
        uint64_t **total = &self->counters[i].total;
        if (!*total) *total = lull_stream_counter(stream, counters[i].name);
        if (*total) **total += counters[i].value - self->counters[i].value;
        self->counters[i].value = counters[i].value;
    }
}

static void add_placement(lull_stream_totals *totals, const lull_heap *heap) {
    lull_placement placement = lull_placement_read(heap);
    totals->node_count = (uint32_t)lull_max(totals->node_count, placement.node_count);
    totals->counts_copies |= placement.counts_copies;
    for (unsigned node = 0; node < placement.node_count; node++) {
        const lull_node_figures *own = &placement.figures[node];
        lull_node_figures *sum = &totals->nodes[node];
        totals->node_numbers[node] = placement.numbers[node];
        sum->allocated_bytes += own->allocated_bytes;
        sum->copied_within_bytes += own->copied_within_bytes;
        sum->copied_across_bytes += own->copied_across_bytes;
        sum->steals_within += own->steals_within;
        sum->steals_across += own->steals_across;
        sum->spills += own->spills;
        sum->sampled_stores += own->sampled_stores;
        sum->remote_stores += own->remote_stores;
        sum->spilled_bytes += own->spilled_bytes;
    }
}

/* Gives the last totals of one heap, or of all if `only` is NULL. */
static void settle(void *only) {
    lull_stream *stream = lull_stream_enter();
    if (!stream) return;
    for (measured_heap **link = &unsettled; *link;) {
        measured_heap *each = *link;
        if (only && each != only) {
            link = &each->next;
            continue;
        }
        add_totals(stream, each);
        add_placement(&stream->totals, each->heap);
        if (lull_is_profiled(each->heap)) lull_profile_read(each->heap, &stream->totals.profile);
        stream->unsettled_heaps--;
        *link = each->next;
    }
    lull_stream_leave();
}

__attribute__((destructor)) static void settle_at_exit(void) { settle(NULL); }

static void report_event(lull_heap *heap, const lull_event *event) {
    lull_stream *stream = lull_stream_enter();
    if (!stream) return;
    lull_stream_put(stream, event);
    /* These two come with the world running. The totals are then recent even after _exit. */
    if (event->type == LULL_EVENT_PAUSE || event->type == LULL_EVENT_CONCURRENT)
        add_totals(stream, whole(heap)->measured);
    lull_stream_leave();
}

bool lull_measure(lull_heap *heap) {
    if (!lull_is_measured()) {
        lull_stream_count_foreign_heap();
        return true;
    }
    measured_heap *self = lull_metadata_new(heap, sizeof *self);
    if (!self || !lull_at_destroy(heap, settle, self)) return false;
    lull_stream *stream = lull_stream_enter();
    if (!stream->heaps) describe(stream, heap);
    *self = (measured_heap){unsettled, heap};
    unsettled = self;
    add_totals(stream, self);
    lull_stream_count_heap(stream);
    whole(heap)->measured = self;
    LULL_SET(heap->up.event_recorded, report_event); /* It takes the lock before it reads that. */
    lull_stream_leave();
    return true;
}
