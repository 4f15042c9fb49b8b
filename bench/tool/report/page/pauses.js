/* The pauses and the stalls of one configuration, over all of its runs. */
/* global element, marks, colour, axis, timeAxis, guide, counted, duration */
/* exported poolOf, worstOf, pauseCharts, stallCharts */
"use strict";

function poolOf({kinds, phases, dots, longest_kept: longestKept}, noun) {
    const kindNames = [], phaseNames = [];
    for (const [name, {place}] of Object.entries(kinds)) kindNames[place] = name;
    for (const [name, place] of Object.entries(phases)) phaseNames[place] = name;
    return {noun, kinds: Object.entries(kinds), kindNames, phaseNames, longestKept,
        empty: `There was no ${noun} in any run.`,
        dots: dots.map(([startUs, ns, kind, repeat, phase, phaseNs]) => ({x: startUs / 1e6, y: ns / 1e6,
            repeat, kind: kindNames[kind], phase: phaseNames[phase], phaseMs: phaseNs / 1e6}))};
}

function describeDot({x, y, repeat, kind, phase, phaseMs}, noun) {
    return `${kind} ${noun} of ${duration(y)}, at ${duration(x * 1000)} in repeat ${repeat}` +
        (phase === undefined ? "" : `; its longest phase, ${phase}, took ${duration(phaseMs)}`);
}

function worstOf({dots, noun}) {
    return dots.length && element("p", {className: "worst"}, `The longest ${noun} of all runs: ` +
        `${describeDot(dots.reduce((a, b) => b.y > a.y ? b : a), noun)}.`);
}

function overTime(group, {dots, noun, kinds, longestKept, empty}, title, names, key) {
    const datasets = [...names, undefined].map(name => ({label: name ?? "no phase recorded",
        ...marks(name ?? 9, "99"), borderWidth: 0.5,
        data: dots.filter(dot => dot[key] === name).map(dot => ({...dot, note: describeDot(dot, noun)}))}))
        .filter(dataset => dataset.data.length);
    const end = Math.max(...dots.map(dot => dot.x)), target = group.target_ns / 1e6;
    if (dots.length)
        datasets.push(guide(`target, ${duration(target)}`, [0, end].map(x => ({x, y: target}))));
    const total = kinds.reduce((sum, [, kind]) => sum + kind.count, 0);
    const drawn = dots.length === total ? "all drawn"
        : `of which the ${longestKept} longest and a sample of ${dots.length - longestKept} others are drawn`;
    return {title, datasets, empty, scales: {x: axis("time (s)", {min: 0}), y: timeAxis(`whole ${noun}`)},
        caption: `${counted(total, noun)} in ${counted(group.runs, "run")}, ${drawn}.`};
}

function longestOfEach(kinds) {
    const longest = kinds.map(([name, kind]) => `${name} ${duration(kind.max_ns / 1e6)}`);
    return `The longest: ${longest.join(", ")}.`;
}

function phasesByKind({kinds, phaseNames}) {
    const datasets = phaseNames.map(label => ({label,
        backgroundColor: colour(label), maxBarThickness: 36, pointStyle: "rect",
        data: kinds.map(([, kind]) => (kind.phases?.[label] || 0) / kind.count / 1e6)}))
        .filter(dataset => dataset.data.some(Boolean));
    return {title: "The mean pause of each kind, by phase", type: "bar", datasets,
        labels: kinds.map(([name, kind]) => [name, `n = ${kind.count}`]), options: {indexAxis: "y"},
        scales: {x: axis("time (ms)", {stacked: true}), y: {stacked: true, grid: {display: false}}},
        caption: `Over every pause of every run. ${longestOfEach(kinds)}`,
        empty: "The collector recorded no phase in its pauses."};
}

function pauseCharts(group, pool) {
    const byKind = overTime(group, pool, "Pauses over time, by kind", pool.kindNames, "kind");
    if (!pool.dots.length) return [byKind];
    return [byKind, overTime(group, pool, "Pauses over time, by longest phase", pool.phaseNames, "phase"),
        phasesByKind(pool)];
}

function stallsByKind(group, {kinds}) {
    const datasets = [{label: "in each run", maxBarThickness: 36, pointStyle: "rect",
        backgroundColor: kinds.map(([name]) => colour(name)),
        data: kinds.map(([, kind]) => kind.ns / group.runs / 1e6)}];
    return {title: "Time in stalls, by kind", type: "bar", datasets,
        labels: kinds.map(([name, kind]) => [name, `n = ${kind.count}`]),
        options: {indexAxis: "y", plugins: {legend: {display: false}}},
        scales: {x: axis("time in each run, over all threads (ms)"), y: {grid: {display: false}}},
        caption: longestOfEach(kinds)};
}

function stallCharts(group, pool) {
    return [overTime(group, pool, "Stalls over time, by kind", pool.kindNames, "kind"),
        pool.dots.length && stallsByKind(group, pool)];
}
