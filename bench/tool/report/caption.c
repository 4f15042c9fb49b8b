/* A caption says what was measured and how, and all that should make a reader doubt it. */
#include "gallery.h"
#include <math.h>

enum { MOST_NAMED = 6 };

static void tell_heap(GString *text, const char *heap) {
    if (!heap || !strchr(heap, 'x')) return;
    magnitude multiple = magnitude_in(heap);
    if (!isnan(multiple.value))
        g_string_append_printf(text, " The heap is %g %s.", multiple.value, multiple.unit);
}

static void tell_runs(GString *text, const selection *groups) {
    size_t least = SIZE_MAX, most = 0;
    for (guint i = 0; i < groups->len; i++) {
        if (!is_whole(group_at(groups, i))) continue;
        least = MIN(least, group_at(groups, i)->runs);
        most = MAX(most, group_at(groups, i)->runs);
    }
    if (most == 1) g_string_append(text, " One run each, so there are no intervals.");
    if (most <= 1) return;
    g_string_append(text, " Means of ");
    if (least < most) g_string_append_printf(text, "%zu to ", least);
    g_string_append_printf(text, "%zu runs, with 95%% confidence intervals.", most);
}

static void tell_failures(GString *text, const subject *about) {
    size_t count = 0;
    for (guint i = 0; i < about->groups->len; i++) {
        const group *each = group_at(about->groups, i);
        if (!each->failed || count++ >= MOST_NAMED) continue;
        g_string_append(text, count == 1 ? " No figure is given where runs failed: " : "; ");
        g_string_append(text, each->series);
        if (!about->experiment) g_string_append_printf(text, " on %s", each->label);
        if (!about->heap) g_string_append_printf(text, " at %s", each->heap);
        g_string_append_printf(text, " (%zu of %zu)", each->failed, each->failed + each->runs);
    }
    if (count > MOST_NAMED) g_string_append_printf(text, "; and %zu more", count - MOST_NAMED);
    if (count) g_string_append_c(text, '.');
}

static void tell_doubts(GString *text, const selection *groups) {
    size_t saturated = 0, disturbed = 0;
    double dropped = 0;
    for (guint i = 0; i < groups->len; i++) {
        saturated += group_at(groups, i)->saturated;
        disturbed += group_at(groups, i)->disturbed;
        dropped += group_at(groups, i)->events_dropped;
    }
    if (saturated)
        g_string_append_printf(text, " Saturated runs, which give no latency: %zu.", saturated);
    if (disturbed) g_string_append_printf(text, " Runs disturbed by other load: %zu.", disturbed);
    if (dropped > 0) g_string_append_printf(text, " Events dropped: %.0f.", dropped);
}

static void tell_setup(GString *text, const report *whole, const selection *groups) {
    size_t first = group_at(groups, 0)->setup;
    for (guint i = 1; i < groups->len; i++) {
        if (group_at(groups, i)->setup == first) continue;
        g_string_append(text, " The setups differ in build or machine.");
        return;
    }
    const json_t *setup = json_array_get(whole->setups, first);
    const char *cpu = text_at(json_object_get(setup, "machine"), "cpu");
    g_string_append_printf(text, " Measured by lull %s%s%s.", text_at(setup, "version"),
                           cpu ? " on " : "", cpu ? cpu : "");
}

char *caption_of(const report *whole, const subject *about, const char *method) {
    GString *text = g_string_new(method);
    if (about->work && !g_str_equal(about->work, about->label))
        g_string_append_printf(text, " The workload is %s.", about->work);
    tell_heap(text, about->heap);
    tell_runs(text, about->groups);
    tell_failures(text, about);
    tell_doubts(text, about->groups);
    tell_setup(text, whole, about->groups);
    return g_string_free(text, false);
}
