/* The charts that set collectors against one another. Each point is a mean with its interval. */
/* global report, element, figures, fillSection, marks, axis, timeAxis, axisOfValues, sideBySide,
   counted, distinct, withInterval, rounded, duration */
/* exported showCost, showResponsiveness */
"use strict";

const WHISKERS = "Whiskers and bands are 95% confidence intervals.";

function pointOf(group, x, estimate, where) {
    if (!estimate) return {x, y: NaN};
    return {x, y: estimate[0], low: estimate[1], high: estimate[2],
        note: `${group.series}, ${where}: ${withInterval(estimate)} (${counted(group.runs, "run")})`};
}

function lineOf(groups, data, more) {
    const runs = groups.map(group => group.runs), [{series}] = groups;
    const failed = groups.reduce((sum, group) => sum + group.failed, 0);
    const counts = distinct([Math.min(...runs), Math.max(...runs)]).join("–");
    return {series, label: `${series} (n = ${counts}${failed ? `, ${failed} failed` : ""})`,
        data: data.some(point => isFinite(point.y)) ? data : [],
        showLine: true, borderWidth: 1.5, pointRadius: 3, ...marks(series), ...more};
}

function whyEmpty(groups, otherwise) {
    return groups.some(group => group.runs) ? otherwise : "No run completed.";
}

function againstHeap(groups, title, unit, estimateOf, caption) {
    const mib = group => group.heap_bytes / 2 ** 20;
    const datasets = distinct(groups.map(group => group.series)).map(series => {
        const own = groups.filter(group => group.series === series);
        return lineOf(own, own.map(group => pointOf(group, mib(group), estimateOf(group), group.heap)));
    });
    const names = new Map(groups.map(group => [mib(group), group.heap]));
    const x = axisOfValues("heap size (MiB)", [...names.keys()],
        value => [names.get(value), rounded(value)], !names.has(0));
    return {title, datasets, scales: {x, y: axis(unit, {min: 0})}, plugins: [sideBySide],
        caption: `${caption} ${WHISKERS}`, empty: whyEmpty(groups, "These results do not record it.")};
}

function overheadCharts(groups) {
    const bound = "above the least that any configuration here took once";
    const cpu = groups.some(group => group.has_pause_cpu)
        ? `CPU time ${bound} the CPU time of the thread that led each pause is subtracted. That ` +
          "of other workers, concurrent phases, stalls and barriers could not be"
        : "CPU time above the least that any configuration here took. These results do not " +
          "record the CPU time of pauses: nothing could be subtracted";
    return [
        againstHeap(groups, "Lower-bound overhead, wall time", "overhead (%)", group => group.lbo_wall,
            `Wall time ${bound} its pauses are subtracted (Cai et al., 2022). Stalls, barriers ` +
            "and concurrent work could not be, so the true overhead is at least this."),
        againstHeap(groups, "Lower-bound overhead, CPU time", "overhead (%)", group => group.lbo_cpu,
            `${cpu}, so the true overhead is at least this.`),
    ];
}

function showCost(groups) {
    const openLoop = groups.some(group => group.open_loop);
    const chart = (title, unit, metric, caption) =>
        againstHeap(groups, title, unit, group => group.metrics[metric].mean, caption);
    fillSection("cost", element("h2", {}, "Cost against heap size"),
        openLoop && element("p", {}, "These runs are open-loop: the rate sets their wall time, " +
            "and they spin when early. Lower-bound overhead needs a sweep without --rate."),
        ...figures({workload: groups[0].experiment, heaps: distinct(groups.map(group => group.heap))},
        chart("Time lost to pauses and stalls", "share of the time (%)", "lost_share",
            "For the thread that lost most."),
        chart("The longest loss", "time (ms)", "lost_max_ms",
            "The longest that a thread went without running, in pauses and stalls together."),
        chart("Wall time", "wall time (s)", "wall_s", "Of the timed part."),
        chart("CPU time", "CPU time (s)", "cpu_s", "Of all threads, the collector's included."),
        ...openLoop ? [] : overheadCharts(groups)));
}

/* Each further nine is one step to the right. The maximum stands apart, at the end. */
function percentileChart(groups, title, noun, key) {
    const nines = level => Math.log10(100 / (100 - level)), last = report.levels.length - 1;
    const reached = report.levels.filter((_, i) => i < last && groups.some(group => group[key][i]));
    const end = Math.ceil(nines(Math.max(50, ...reached)) - 1e-6) + 0.5;
    const datasets = groups.map(group => lineOf([group], report.levels.flatMap((level, i) => {
        const estimate = group[key][i];
        if (!estimate || !estimate[0]) return [];
        return i < last ? [pointOf(group, nines(level), estimate, `p${level} in ms`)]
            : [{x: end, y: NaN}, pointOf(group, end, estimate, "maximum in ms")];
    })));
    const ticks = [50, 90, 99, 99.9, 99.99, 99.999, 99.9999].filter(level => nines(level) < end)
        .map(level => ({value: nines(level), name: `${level}%`})).concat({value: end, name: "max"});
    const x = axis("percentile", {min: 0.2, max: end + 0.1,
        afterBuildTicks: scale => scale.ticks = ticks.map(({value}) => ({value})),
        ticks: {callback: (_, i) => ticks[i].name}});
    return {title, datasets, scales: {x, y: timeAxis(noun)}, plugins: [sideBySide],
        empty: whyEmpty(groups, noun === "pause" ? "There was no pause in any run."
            : "No run kept its rate, so none gives a latency."),
        caption: "The mean of each run's percentile. A curve ends where a run has too few " +
                 `samples to go on. ${WHISKERS}`};
}

function utilisationChart(groups, wide) {
    const datasets = groups.map(group => lineOf([group], report.windows_ns.map((ns, i) =>
        pointOf(group, ns / 1e6, group.utilisation_curve[i], `% of ${duration(ns / 1e6)}`))
        .filter(point => isFinite(point.y)), {pointRadius: 2.5}));
    return {title: "Minimum mutator utilisation", datasets, wide, plugins: [sideBySide],
        empty: whyEmpty(groups, "The runs were shorter than the shortest window."),
        scales: {x: timeAxis("window"), y: axis("utilisation (%)", {min: 0, max: 100})},
        caption: "The least share of any window of that length in which a thread was neither " +
                 `paused nor stalled, for the thread that fared worst. ${WHISKERS}`};
}

function showResponsiveness(groups) {
    const openLoop = groups.some(group => group.open_loop);
    fillSection("responsiveness", element("h2", {}, `Responsiveness, with heap ${groups[0].heap}`),
        ...figures({workload: groups[0].experiment, heaps: [groups[0].heap]},
            percentileChart(groups, "Pause percentiles", "pause", "pause_curve"),
            openLoop && percentileChart(groups, "Latency percentiles", "latency", "latency_curve"),
            utilisationChart(groups, openLoop)),
        !openLoop && element("p", {}, "Latency is measured in a sweep with --rate."));
}
