#include "against.h"
#include <math.h>

/* The values that an option takes, in order. */
typedef struct scale {
    const char *option;
    GPtrArray *values;
    const char *unit; /* NULL if the values are only names. */
} scale;

static estimate figure_of(const group *each, const quantity *self) {
    return estimate_of(each, self->figure);
}

static const char *method_of(size_t figure) {
    switch (figure) {
    case LOST_SHARE:
        return "The share of time in pauses and stalls, for the thread that lost most.";
    case LONGEST_LOSS: return "The longest that a thread was kept in pauses and stalls together.";
    case WALL: return "Of the timed part.";
    case CPU: return "Of all threads, the collector's included.";
    case THROUGHPUT: return "The steps of all threads, over the wall time.";
    case ACHIEVED_RATE: return "The steps that each thread made in a second.";
    case MEMORY_INTEGRAL: return "The heap in use, garbage included, summed over the timed part.";
    default: return "From when a step was due until it ended; the mean of each run's percentile.";
    }
}

quantity quantity_of(size_t figure) {
    const metric *named = metric_of(figure);
    return (quantity){named->title, named->unit, method_of(figure),
                      figure_of,    figure,      .is_logarithmic = figure >= LATENCY_CURVE};
}

static bool is_heap(const char *option) { return g_str_equal(option, "heap"); }

static const char *setting_of(const group *each, const char *option) {
    if (is_heap(option)) return is_of_stock(each) ? NULL : each->heap;
    return text_at(each->config, option);
}

static double value_at(const scale *self, guint index) {
    return self->unit ? magnitude_in(self->values->pdata[index]).value : index;
}

static const char *common_unit(const GPtrArray *values) {
    const char *unit = magnitude_in(values->pdata[0]).unit;
    for (guint i = 0; i < values->len; i++) {
        magnitude each = magnitude_in(values->pdata[i]);
        if (isnan(each.value) || !g_str_equal(each.unit, unit)) return NULL;
    }
    return values->len > 1 ? unit : NULL;
}

static scale scale_of(const selection *groups, const char *option) {
    GPtrArray *values = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++)
        if (setting_of(group_at(groups, i), option))
            place_in(values, setting_of(group_at(groups, i), option));
    if (!values->len) place_in(values, "default");
    g_ptr_array_sort(values, by_magnitude);
    return (scale){option, values, common_unit(values)};
}

static bool spans_far(const scale *self) {
    double least = value_at(self, 0);
    return self->unit && least > 0 && value_at(self, self->values->len - 1) >= 16 * least;
}

/* Two groups of one name, as from two sweeps that measured "2x" differently, get a line each. */
static char *line_of(const group *each, const char *option, const char *value, json_t *taken) {
    g_autofree char *name = series_without(each, option);
    bool is_default = !setting_of(each, option) && !is_of_stock(each);
    g_autofree char *line = is_default ? text_of("%s (no %s given)", name, option) : g_strdup(name);
    g_autofree char *key = text_of("%s\n%s", line, value);
    if (json_object_get(taken, key))
        return text_of("%s (%.4g MiB)", line, (double)each->heap_bytes / MIB);
    json_object_set_new(taken, key, json_true());
    return g_steal_pointer(&line);
}

static void add_points(json_t *chart, const selection *groups, const scale *x,
                       const quantity *what) {
    g_autoptr(json_t) taken = json_object();
    for (guint place = 0; place < x->values->len; place++) {
        const char *value = x->values->pdata[place];
        for (guint i = 0; i < groups->len; i++) {
            const group *each = group_at(groups, i);
            const char *own = setting_of(each, x->option);
            if ((x->unit && !is_whole(each)) || (own && !g_str_equal(own, value))) continue;
            g_autofree char *line = line_of(each, x->option, value, taken);
            if (is_whole(each))
                add_point(chart, line, value_at(x, place), what->of(each, what));
            else
                add_series(chart, line);
        }
    }
}

json_t *chart_against(gallery *self, subject about, const char *option, quantity what) {
    scale x = scale_of(about.groups, option);
    bool is_single = x.values->len == 1;
    if (is_single && is_heap(option)) about.heap = x.values->pdata[0];
    g_autofree char *title =
        is_single ? g_strdup(what.title) : text_of("%s against %s", what.title, option);
    json_t *chart = add_chart(self, &about, title, what.method, x.unit ? "lines" : "bars",
                              (axis){option, x.unit, spans_far(&x)},
                              (axis){what.title, what.unit, x.unit && what.is_logarithmic});
    for (guint i = 0; !x.unit && i < x.values->len; i++) add_category(chart, x.values->pdata[i]);
    add_points(chart, about.groups, &x, &what);
    explain_if_empty(chart, "No configuration has this figure from all of its runs.");
    g_ptr_array_unref(x.values);
    return chart;
}
