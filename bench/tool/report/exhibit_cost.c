/* What each collector costs, in time and in memory. */
#include "against.h"
#include <math.h>

static estimate overhead_of(const group *each, const quantity *self) {
    return each->overhead[self->figure];
}

static bool has_figure(const group *each, size_t figure) {
    return is_whole(each) && !isnan(each->figures[figure].mean);
}

static guint count_with(const selection *groups, size_t figure) {
    guint count = 0;
    for (guint i = 0; i < groups->len; i++) count += has_figure(group_at(groups, i), figure);
    return count;
}

static const char *subtracted_cpu(const selection *groups) {
    guint split = count_with(groups, CPU_SPLIT);
    if (!split) return "the CPU time of the thread that led each pause, where it was recorded";
    if (split < count_with(groups, CPU))
        return "as much of the collector's CPU time as its results record";
    return count_with(groups, CPU_SPLIT + CPU_BARRIERS)
               ? "all CPU time in pauses, concurrent work and timed barrier slow paths"
               : "all CPU time in pauses and concurrent work";
}

static void chart_overhead(gallery *self, subject about, size_t clock) {
    g_autofree char *method =
        text_of("%s time above the least that any configuration took after subtracting %s (Cai et "
                "al., 2022). The true overhead is at least this.",
                clock == WALL ? "Wall" : "CPU",
                clock == WALL ? "its pauses" : subtracted_cpu(about.groups));
    const char *title = clock == WALL ? "lower-bound wall overhead" : "lower-bound CPU overhead";
    json_t *chart =
        chart_against(self, about, "heap", (quantity){title, "%", method, overhead_of, clock});
    if (any_open_loop(about.groups))
        explain_if_empty(chart,
                         "Runs with --rate spin when early, so they have no overhead figure.");
}

void exhibit_cost(gallery *self, subject about) {
    static const size_t figures[] = {LOST_SHARE, LONGEST_LOSS, WALL, CPU};
    about.section = "cost";
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        chart_against(self, about, "heap", quantity_of(figures[i]));
    for (size_t clock = 0; clock < CLOCKS; clock++) chart_overhead(self, about, clock);
    if (any_open_loop(about.groups))
        chart_against(self, about, "heap", quantity_of(LATENCY_CURVE + LEVEL_99));
    about.section = "memory";
    chart_against(self, about, "heap", quantity_of(MEMORY_INTEGRAL));
}

static void fill_table(json_t *table, const selection *groups, const size_t *figures, size_t count,
                       const char *if_unknown) {
    add_heading(table, "collector", NULL);
    for (size_t i = 0; i < count; i++)
        add_heading(table, metric_of(figures[i])->title, metric_of(figures[i])->unit);
    for (guint row = 0; row < groups->len; row++) {
        const group *each = group_at(groups, row);
        json_t *cells = add_table_row(table, each->series);
        for (size_t i = 0; i < count; i++) {
            bool is_latency = figures[i] >= LATENCY_CURVE;
            if (each->failed)
                add_cell(cells, (estimate){NAN}, "failed");
            else
                add_cell(cells, estimate_of(each, figures[i]),
                         is_latency && each->saturated ? "saturated" : if_unknown);
        }
    }
}

void exhibit_summary(gallery *self, subject about) {
    static const size_t closed[] = {WALL, CPU, LOST_SHARE, LOST_P99, LONGEST_LOSS},
                        open[] = {LATENCY_CURVE + LEVEL_99, LATENCY_CURVE + LEVEL_999, LOST_SHARE,
                                  LOST_P99, LONGEST_LOSS},
                        memory[] = {MEAN_MEMORY, PEAK_MEMORY, MEMORY_INTEGRAL};
    about.section = "cost";
    fill_table(add_table(self, &about, "times", "A loss is a time in pauses and stalls together."),
               about.groups, any_open_loop(about.groups) ? open : closed, G_N_ELEMENTS(closed),
               "too few samples");
    if (!count_with(about.groups, MEAN_MEMORY)) return;
    about.section = "memory";
    fill_table(add_table(self, &about, "memory",
                         "The heap in use, garbage included, without the collector's side tables."),
               about.groups, memory, G_N_ELEMENTS(memory), "not sampled");
}

void exhibit_cpu_split(gallery *self, subject about) {
    static const size_t figures[] = {CPU_SPLIT + CPU_MUTATOR, CPU_SPLIT + CPU_BARRIERS,
                                     CPU_SPLIT + CPU_PAUSES, CPU_SPLIT + CPU_CONCURRENT, CPU};
    static const char title[] = "CPU time by use",
                      method[] = "Of all threads. Concurrent work includes the mutators' assists. "
                                 "Barriers count as the mutator's, but for slow paths that were "
                                 "timed. Barrier time is sampled about once a millisecond, so 0 "
                                 "means under about three samples' worth.";
    if (!count_with(about.groups, CPU_SPLIT)) return;
    about.section = "cost";
    fill_table(add_table(self, &about, title, method), about.groups, figures, G_N_ELEMENTS(figures),
               "not timed");
    json_t *chart = add_chart(self, &about, title, method, "stacked", (axis){"collector"},
                              (axis){"CPU time", "s"});
    for (guint i = 0; i < about.groups->len; i++)
        add_category(chart, group_at(about.groups, i)->series);
    for (size_t part = 0; part < CPU_PARTS; part++)
        for (guint i = 0; i < about.groups->len; i++)
            if (is_whole(group_at(about.groups, i)))
                add_point(chart, metric_of(figures[part])->title, i,
                          estimate_of(group_at(about.groups, i), figures[part]));
}
