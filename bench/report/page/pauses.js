/* The pauses of one configuration, over all of its runs. */
/* global figure, marks, colour, axis, timeAxis, guide, counted, duration */
/* exported pauseCharts */
"use strict";

function overTime(group, pool, title, names, classOf) {
    const dots = pool.dots.map(([startUs, ns, kind, phase]) =>
        ({x: startUs / 1e6, y: ns / 1e6, kind, phase}));
    const datasets = names.map(([label, index]) => ({label, ...marks(index, "99"), borderWidth: 0.5,
        data: dots.filter(dot => classOf(dot) === index).map(dot =>
            ({...dot, note: `${label}: ${duration(dot.y)} at ${duration(dot.x * 1000)}`}))}))
        .filter(dataset => dataset.data.length);
    const end = Math.max(...dots.map(dot => dot.x)), target = group.target_ns / 1e6;
    if (dots.length)
        datasets.push(guide(`target, ${duration(target)}`, [0, end].map(x => ({x, y: target}))));
    const total = Object.values(pool.kinds).reduce((sum, kind) => sum + kind.count, 0);
    const drawn = dots.length === total ? "all drawn" : `of which the ${pool.longest_kept} longest ` +
        `and a sample of ${dots.length - pool.longest_kept} others are drawn`;
    return figure({title, datasets, scales: {x: axis("time (s)", {min: 0}), y: timeAxis("pause")},
        caption: `${counted(total, "pause")} in ${counted(group.runs, "run")}, ${drawn}.`});
}

function phasesByKind(pool) {
    const kinds = Object.entries(pool.kinds);
    const datasets = Object.entries(pool.phases).map(([label, index]) => ({label,
        backgroundColor: colour(index), maxBarThickness: 36, pointStyle: "rect",
        data: kinds.map(([, kind]) => ((kind.phases || {})[label] || 0) / kind.count / 1e6)}));
    return figure({title: "The mean pause of each kind, by phase", type: "bar", datasets,
        labels: kinds.map(([name, kind]) => [name, `n = ${kind.count}`]), options: {indexAxis: "y"},
        scales: {x: axis("time (ms)", {stacked: true}), y: {stacked: true, grid: {display: false}}},
        caption: "Over every pause of every run. The longest: " +
            kinds.map(([name, kind]) => `${name} ${duration(kind.max_ns / 1e6)}`).join(", ") + "."});
}

function pauseCharts(group, pool) {
    const kinds = Object.entries(pool.kinds).map(([name, kind]) => [name, kind.place]);
    return [
        overTime(group, pool, "Pauses over time, by kind", kinds, dot => dot.kind),
        overTime(group, pool, "Pauses over time, by longest phase", Object.entries(pool.phases),
            dot => dot.phase),
        phasesByKind(pool),
    ];
}
