/* What a heap tells of its allocation and placement. */
#include "memory/numa/numa.h"
#include "telemetry/telemetry.h"

enum { SAMPLED_PAGES = 2048, STORES_PER_SAMPLE = 16 };
#define SAMPLED_EVERY (256 * LULL_KIB)

void lull_report_allocation(lull_thread *thread) {
    LULL_ADD(thread->heap->stats.allocated_bytes, (uint64_t)thread->unreported_bytes);
    lull_numa *numa = thread->heap->blocks.numa;
    if (LULL_UNLIKELY(numa))
        LULL_ADD(numa->figures[thread->span_node].of.allocated_bytes,
                 (uint64_t)thread->unreported_bytes);
    thread->unreported_bytes = 0;
}

/* A thread's unreported bytes are all of one node, so the nodes add up to the heap's total. */
void lull_numa_note_span(lull_thread *thread, lull_span span) {
    const lull_blocks *blocks = &thread->heap->blocks;
    uint8_t node = LULL_GET(blocks->nodes[lull_block_index(blocks, span.cursor)]);
    if (node != thread->span_node) lull_report_allocation(thread);
    thread->span_node = node;
    lull_numa_resettle(blocks->numa, thread);
    if ((thread->unsampled_bytes += lull_span_bytes(span)) < SAMPLED_EVERY) return;
    thread->unsampled_bytes = 0;
    thread->samples_left = STORES_PER_SAMPLE;
    /* A store of a coloured reference stays inline whatever the flags. */
    if (!(thread->mutator.barriers & LULL_BARRIER_COLOURS))
        thread->mutator.barriers |= LULL_BARRIER_SAMPLE;
}

void lull_numa_sample_store(lull_thread *thread, const lull_slot *slot) {
    const lull_blocks *blocks = &thread->heap->blocks;
    uint32_t index = lull_block_index(blocks, slot);
    if (!--thread->samples_left) thread->mutator.barriers &= (uint16_t)~LULL_BARRIER_SAMPLE;
    if (index >= blocks->count) return;
    unsigned node = lull_current_node(thread->heap);
    LULL_ADD(blocks->numa->figures[node].of.sampled_stores, 1);
    LULL_ADD(blocks->numa->figures[node].of.remote_stores, LULL_GET(blocks->nodes[index]) != node);
}

static lull_node_figures read_figures(const lull_node_figures *of) {
    int64_t allocated = (int64_t)LULL_GET(of->allocated_bytes);
    /* The rest of a span is taken back from the node of the thread's newest object. */
    return (lull_node_figures){allocated < 0 ? 0 : (uint64_t)allocated,
                               LULL_GET(of->copied_within_bytes),
                               LULL_GET(of->copied_across_bytes),
                               LULL_GET(of->steals_within),
                               LULL_GET(of->steals_across),
                               LULL_GET(of->spills),
                               LULL_GET(of->spilled_bytes),
                               LULL_GET(of->sampled_stores),
                               LULL_GET(of->remote_stores)};
}

lull_placement lull_placement_read(const lull_heap *heap) {
    const lull_numa *numa = heap->parts.numa;
    lull_placement placement = {numa && numa->binds_memory ? numa->policy_name : "none"};
    if (numa && numa->map.simulated) {
        const char *given = lull_option_path(heap->settings.topology);
        placement.topology = lull_names_match(given, "none") ? "hwloc's environment" : given;
    }
    if (numa && heap->blocks.numa) placement.node_count = numa->map.count;
    placement.counts_copies = numa && LULL_GET(numa->counts_copies);
    for (unsigned node = 0; node < placement.node_count; node++) {
        placement.numbers[node] = numa->map.nodes[node].number;
        lull_node_figures *figures = &placement.figures[node];
        *figures = read_figures(&numa->figures[node].of);
        for (unsigned stripe = 0; stripe < COPY_STRIPES; stripe++) {
            figures->copied_across_bytes += LULL_GET(numa->copies[stripe].bytes[node][false]);
            figures->copied_within_bytes += LULL_GET(numa->copies[stripe].bytes[node][true]);
        }
    }
    return placement;
}

bool lull_pages_sample(const lull_heap *heap, lull_page_sample *sample) {
    const lull_blocks *blocks = &heap->blocks;
    *sample = (lull_page_sample){0};
    if (!blocks->numa || blocks->numa->map.simulated) return false;
    size_t used = 0, passed = 0;
    for (uint32_t index = 0; index < blocks->count; index++) used += !!lull_kind_of(blocks, index);
    uint64_t random = 0;
    for (uint32_t index = 0; index < blocks->count; index++) {
        if (!lull_kind_of(blocks, index) || passed++ % (used / SAMPLED_PAGES + 1)) continue;
        unsigned node;
        const char *page = lull_block_start(blocks, index) + lull_random(&random) % blocks->size;
        if (!lull_numa_locate(blocks->numa, page, &node)) return false;
        if (node == ANY_NODE) continue;
        sample->found[node]++;
        sample->misplaced[node] += node != LULL_GET(blocks->nodes[index]);
    }
    return true;
}
