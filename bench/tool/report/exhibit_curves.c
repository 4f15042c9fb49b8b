/* The curves that each configuration has for itself: percentiles, utilisation and memory. */
#include "gallery.h"
#include <math.h>

/* The caller frees it. Two sweeps may have measured one multiple of the heap differently. */
static char *curve_name(const selection *groups, const group *self) {
    for (guint i = 0; group_at(groups, i) != self; i++)
        if (g_str_equal(group_at(groups, i)->series, self->series))
            return text_of("%s (%.4g MiB)", self->series, (double)self->heap_bytes / MIB);
    return g_strdup(self->series);
}

static bool any_reaches(const selection *groups, size_t figure) {
    for (guint i = 0; i < groups->len; i++)
        if (is_whole(group_at(groups, i)) && group_at(groups, i)->figures[figure].mean > 0)
            return true;
    return false;
}

static void chart_percentiles(gallery *self, const subject *about, const char *noun, size_t curve) {
    g_autofree char *title = text_of("%s percentiles", noun);
    json_t *chart = add_chart(self, about, title,
                              "The mean of each run's percentile. One for which a run has too few "
                              "samples has no point.",
                              "lines", (axis){"percentile"}, (axis){noun, "ms", true});
    size_t levels[LEVELS], count = 0;
    for (size_t level = 0; level < LEVELS; level++) {
        if (!any_reaches(about->groups, curve + level)) continue;
        g_autofree char *name = text_of("%g", level_per_million[level] / 1e4);
        add_category(chart, level == LEVEL_MAX ? "max" : name);
        levels[count++] = level;
    }
    for (guint i = 0; i < about->groups->len; i++) {
        const group *each = group_at(about->groups, i);
        g_autofree char *name = curve_name(about->groups, each);
        for (size_t x = 0; is_whole(each) && x < count; x++)
            add_point(chart, name, (double)x, estimate_of(each, curve + levels[x]));
    }
    explain_if_empty(chart, curve == PAUSE_CURVE
                                ? "No configuration paused and completed all of its runs."
                                : "Every configuration had a run that was saturated or failed.");
}

static void chart_utilisation(gallery *self, const subject *about, size_t curve) {
    bool is_bounded = curve == BOUNDED_CURVE;
    g_autofree char *method =
        text_of("The least share of any window of that length%s in which a thread was neither "
                "paused nor stalled, for the thread that fared worst.",
                is_bounded ? " or longer" : "");
    json_t *chart = add_chart(
        self, about, is_bounded ? "bounded mutator utilisation" : "minimum mutator utilisation",
        method, "lines", (axis){"window", "ms", true}, (axis){"utilisation", "%"});
    for (guint i = 0; i < about->groups->len; i++) {
        const group *each = group_at(about->groups, i);
        g_autofree char *name = curve_name(about->groups, each);
        for (size_t window = 0; is_whole(each) && window < WINDOWS; window += self->stride)
            add_point(chart, name, (double)window_ns(window) / 1e6,
                      estimate_of(each, curve + window));
    }
    explain_if_empty(chart, "No configuration completed all of its runs.");
}

static void chart_memory(gallery *self, const subject *about) {
    g_autofree char *method =
        text_of("Each run is cut into %d equal parts, and a point is the mean use in one of them, "
                "garbage included, so short peaks do not show.%s",
                MEMORY_SLICES, self->stride > 1 ? " Only some parts are drawn." : "");
    json_t *chart = add_chart(self, about, "heap in use over time", method, "lines",
                              (axis){"time", "s"}, (axis){"heap in use", "MiB"});
    for (guint i = 0; i < about->groups->len; i++) {
        const group *each = group_at(about->groups, i);
        g_autofree char *name = curve_name(about->groups, each);
        for (size_t slice = 0; is_whole(each) && slice < MEMORY_SLICES; slice += self->stride)
            add_point(chart, name, each->figures[WALL].mean * ((double)slice + 0.5) / MEMORY_SLICES,
                      estimate_of(each, MEMORY_CURVE + slice));
    }
    explain_if_empty(chart, "No configuration has samples of the heap from all of its runs.");
}

void exhibit_curves(gallery *self, subject about) {
    about.section = "responsiveness";
    chart_percentiles(self, &about, "pause", PAUSE_CURVE);
    if (any_open_loop(about.groups)) chart_percentiles(self, &about, "latency", LATENCY_CURVE);
    chart_utilisation(self, &about, UTILISATION_CURVE);
    chart_utilisation(self, &about, BOUNDED_CURVE);
    about.section = "memory";
    chart_memory(self, &about);
}
