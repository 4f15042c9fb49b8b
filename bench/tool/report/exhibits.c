#include "exhibits.h"
#include "gallery.h"

static gallery gallery_new(const report *whole, size_t stride) {
    return (gallery){whole, json_array(), json_array(), json_object(), stride};
}

static json_t *contents_of(gallery *self) {
    json_decref(self->ids);
    return must_have(json_pack("{so so}", "tables", self->tables, "charts", self->charts));
}

static void exhibit_experiment(gallery *self, const selection *groups) {
    const group *first = group_at(groups, 0);
    subject about = {.experiment = first->experiment,
                     .label = first->label,
                     .work = first->experiment,
                     .groups = groups};
    exhibit_cost(self, about);
    g_autoptr(GPtrArray) heaps = heaps_of(groups);
    for (guint i = 0; i < heaps->len; i++) {
        g_autoptr(selection) there = selection_at_heap(groups, heaps->pdata[i]);
        subject at_heap = about;
        at_heap.heap = heaps->pdata[i];
        at_heap.groups = there;
        exhibit_summary(self, at_heap);
        exhibit_cpu_split(self, at_heap);
        exhibit_curves(self, at_heap);
        exhibit_counter_tables(self, at_heap);
    }
    exhibit_counters(self, about);
}

static json_t *exhibits_with_stride(const report *whole, size_t stride) {
    gallery self = gallery_new(whole, stride);
    g_autoptr(GPtrArray) overviews = overviews_of(whole);
    for (guint i = 0; i < overviews->len; i++) exhibit_overview(&self, overviews->pdata[i]);
    exhibit_swept_options(&self);
    for (size_t first = 0, end; first < whole->group_count; first = end) {
        end = experiment_end(whole, first);
        g_autoptr(selection) groups = selection_of(whole, first, end);
        exhibit_experiment(&self, groups);
    }
    return contents_of(&self);
}

/* Each stride divides both the windows in a power of ten and the slices of a run. */
json_t *exhibits_of(const report *whole) {
    size_t groups = whole->group_count;
    return exhibits_with_stride(whole, groups <= 200 ? 1 : groups <= 600 ? 3 : 6);
}

json_t *exhibits_in_full(const report *whole) { return exhibits_with_stride(whole, 1); }

json_t *exhibits_across_workloads(const report *whole) {
    gallery self = gallery_new(whole, 1);
    g_autoptr(GPtrArray) overviews = overviews_of(whole);
    for (guint i = 0; i < overviews->len; i++) {
        const overview *each = overviews->pdata[i];
        if (each->baseline || each->columns->len > 1) exhibit_overview(&self, each);
    }
    return contents_of(&self);
}
