#include "timeline.h"
#include "tool/tool.h"
#include <stdlib.h>
#include <string.h>

const double target_shares[TARGET_SHARES] = {0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 5};

static const char safepoint[] = "safepoint";

timeline *timeline_new(uint64_t target_ns) {
    timeline *line = must_have(calloc(1, sizeof *line));
    line->target_ns = target_ns;
    line->keeps_regions = true;
    line->lost = losses_new(target_ns);
    line->occupancy = g_array_new(false, false, sizeof(heap_sample));
    return line;
}

static void count(const timeline *line, tally *sum, uint64_t ns) {
    histogram_add(&sum->times, ns);
    sum->within_target += ns <= line->target_ns;
}

static void count_as(const timeline *line, tally **list, const char *name, uint64_t ns) {
    while (*list && strcmp((*list)->name, name) != 0) list = &(*list)->next;
    if (!*list) {
        *list = must_have(calloc(1, sizeof **list));
        (*list)->name = name;
    }
    count(line, *list, ns);
}

lull_phase longest_part(const lull_event *pause) {
    lull_phase longest = {safepoint, pause->pause.safepoint_ns};
    for (uint32_t i = 0; i < pause->pause.phase_count; i++)
        if (pause->pause.phases[i].ns > longest.ns) longest = pause->pause.phases[i];
    return longest;
}

static void add_miss(timeline *line, const lull_event *pause) {
    count_as(line, &line->misses, longest_part(pause).name, pause->duration_ns);
    lull_event carried = *pause;
    for (lull_event *worst = line->worst; worst < line->worst + WORST_PAUSES; worst++) {
        if (carried.duration_ns <= worst->duration_ns) continue;
        lull_event shorter = *worst;
        *worst = carried;
        carried = shorter;
    }
}

static void add_pause(timeline *line, const lull_event *event) {
    uint64_t ns = event->duration_ns;
    count(line, &line->pauses, ns);
    losses_add_pause(line->lost, (int64_t)event->start_ns, (int64_t)ns);
    count_as(line, &line->pause_kinds, event->kind, ns);
    count_as(line, &line->pause_causes, event->cause, ns);
    count_as(line, &line->pause_phases, safepoint, event->pause.safepoint_ns);
    for (uint32_t i = 0; i < event->pause.phase_count; i++)
        count_as(line, &line->pause_phases, event->pause.phases[i].name, event->pause.phases[i].ns);
    size_t row = 0;
    while (row < TARGET_SHARES && (double)ns > target_shares[row] * (double)line->target_ns) row++;
    line->pauses_by_share[row]++;
    if (ns > line->target_ns) add_miss(line, event);
}

void timeline_sample_heap(timeline *line, uint64_t at_ns, uint64_t used_bytes) {
    if (line->keeps_all) g_array_append_vals(line->occupancy, &(heap_sample){at_ns, used_bytes}, 1);
}

void timeline_add(timeline *line, const lull_event *event) {
    if (line->keeps_all && event->type != LULL_EVENT_WORKER) event_list_add(&line->kept, event);
    switch (event->type) {
    case LULL_EVENT_PAUSE: add_pause(line, event); break;
    case LULL_EVENT_REGION:
        if (line->keeps_regions) event_list_add(&line->regions, event);
        break;
    case LULL_EVENT_CONCURRENT:
        count_as(line, &line->concurrent_phases, event->kind, event->duration_ns);
        timeline_sample_heap(line, event->start_ns, event->concurrent.used_before);
        timeline_sample_heap(line, event->start_ns + event->duration_ns,
                             event->concurrent.used_after);
        break;
    case LULL_EVENT_STALL:
        losses_add_stall(line->lost, event->thread, (int64_t)event->start_ns,
                         (int64_t)event->duration_ns);
        count(line, &line->stalls, event->duration_ns);
        count_as(line, &line->stall_kinds, event->kind, event->duration_ns);
        break;
    default: break;
    }
}

void timeline_free(timeline *line) {
    tally *lists[] = {line->pause_kinds, line->pause_causes,      line->pause_phases,
                      line->stall_kinds, line->concurrent_phases, line->misses};
    for (size_t i = 0; i < sizeof lists / sizeof(tally *); i++) {
        for (tally *next; lists[i]; lists[i] = next) {
            next = lists[i]->next;
            free(lists[i]);
        }
    }
    losses_free(line->lost);
    g_array_unref(line->occupancy);
    free(line->regions.events);
    free(line->kept.events);
    free(line);
}
