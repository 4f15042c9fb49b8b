/* The pauses and the stalls of one configuration, over all of its runs. */
/* global element, figure, marks, colour, axis, timeAxis, guide, counted, duration */
/* exported pauseCharts, stallCharts */
"use strict";

function overTime(group, pool, noun, title, names, classOf) {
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
    return figure({title, datasets, scales: {x: axis("time (s)", {min: 0}), y: timeAxis(noun)},
        caption: `${counted(total, noun)} in ${counted(group.runs, "run")}, ${drawn}.`});
}

function longestOfEach(kinds) {
    const longest = kinds.map(([name, kind]) => `${name} ${duration(kind.max_ns / 1e6)}`);
    return `The longest: ${longest.join(", ")}.`;
}

function phasesByKind(pool) {
    const kinds = Object.entries(pool.kinds);
    const datasets = Object.entries(pool.phases).map(([label, index]) => ({label,
        backgroundColor: colour(index), maxBarThickness: 36, pointStyle: "rect",
        data: kinds.map(([, kind]) => ((kind.phases || {})[label] || 0) / kind.count / 1e6)}));
    return figure({title: "The mean pause of each kind, by phase", type: "bar", datasets,
        labels: kinds.map(([name, kind]) => [name, `n = ${kind.count}`]), options: {indexAxis: "y"},
        scales: {x: axis("time (ms)", {stacked: true}), y: {stacked: true, grid: {display: false}}},
        caption: `Over every pause of every run. ${longestOfEach(kinds)}`});
}

function placesOfKinds(pool) {
    return Object.entries(pool.kinds).map(([name, kind]) => [name, kind.place]);
}

function pauseCharts(group, pool) {
    if (!pool.dots.length) return [element("p", {}, "There was no pause.")];
    return [
        overTime(group, pool, "pause", "Pauses over time, by kind", placesOfKinds(pool), dot => dot.kind),
        overTime(group, pool, "pause", "Pauses over time, by longest phase", Object.entries(pool.phases),
            dot => dot.phase),
        phasesByKind(pool),
    ];
}

function stallsByKind(group, pool) {
    const kinds = Object.entries(pool.kinds);
    const datasets = [{label: "in each run", maxBarThickness: 36, pointStyle: "rect",
        backgroundColor: kinds.map(([, kind]) => colour(kind.place)),
        data: kinds.map(([, kind]) => kind.ns / group.runs / 1e6)}];
    return figure({title: "Time in stalls, by kind", type: "bar", datasets,
        labels: kinds.map(([name, kind]) => [name, `n = ${kind.count}`]),
        options: {indexAxis: "y", plugins: {legend: {display: false}}},
        scales: {x: axis("time in each run, over all threads (ms)"), y: {grid: {display: false}}},
        caption: longestOfEach(kinds)});
}

function stallCharts(group, pool) {
    if (!pool.dots.length) return [element("p", {}, "There was no stall.")];
    return [
        overTime(group, pool, "stall", "Stalls over time, by kind", placesOfKinds(pool), dot => dot.kind),
        stallsByKind(group, pool),
    ];
}
