/* One run of a configuration: how full its heap was, and how well its pauses were predicted. */
/* global marks, axis, timeAxis, guide, counted, distinct, duration */
/* exported framesOf, whichRun, describeFrame, occupancyChart, predictionChart */
"use strict";

/* Changes are cell numbers, each with its new state; without a number, the next cell is meant. */
function cellsAfter(before, changes) {
    const cells = [...before];
    let cell = -1;
    for (const [, number, state] of changes.matchAll(/(\d*)(\D)/g)) {
        cell = number ? Number(number) : cell + 1;
        cells[cell] = state;
    }
    return cells;
}

/* One for each pause that was kept. Its `chosen` regions may be a sample; `chosenCells` is whole. */
function framesOf({frames, names, map}) {
    const choices = new Map(frames.map(([pause]) => [pause, []]));
    for (const [pause, region, live, reclaimable, predicted, real] of map ? map.choices : [])
        choices.get(pause).push({region, live, reclaimable, predicted: predicted / 1e6,
            real: real / 1e6, value: reclaimable / 2 ** 20 / (predicted / 1e6)});
    let cells = map && Array(map.cells).fill("f");
    return frames.map(([pause, startUs, ns, predicted, kind, before, after, chosenCount], i) => {
        cells = map && cellsAfter(cells, map.changes[i]);
        const chosenCells = map &&
            cellsAfter([], map.chosen_cells[i]).flatMap((state, cell) => state === "c" ? [cell] : []);
        return {number: pause + 1, at: startUs / 1e6, ms: ns / 1e6, predicted: predicted / 1e6,
            kind: names[kind], before: before / 1024, after: after / 1024, cells, chosenCount,
            chosenCells, chosen: choices.get(pause)};
    });
}

function whichRun({repeat, pauses, frames}) {
    return `Repeat ${repeat}` + (frames.length < pauses
        ? `: ${frames.length} of its ${counted(pauses, "pause")}, the longest among them.` : ".");
}

function describeFrame({number, kind, at, ms, predicted}) {
    return `Pause ${number}, ${kind}, at ${duration(at * 1000)}: ` +
        `${predicted ? `predicted ${duration(predicted)}, ` : ""}took ${duration(ms)}`;
}

function occupancyChart(group, history, frames) {
    const data = frames.flatMap(({at, ms, before, after}) =>
        [{x: at, y: before}, {x: at + ms / 1000, y: after}])
        .concat(history.occupancy.map(([us, kib]) => ({x: us / 1e6, y: kib / 1024})))
        .sort((a, b) => a.x - b.x);
    const capacity = [data[0], data[data.length - 1]].filter(Boolean)
        .map(({x}) => ({x, y: group.heap_bytes / 2 ** 20}));
    return {title: "Heap occupancy", empty: "This run had no pause, and no sample of its heap.",
        caption: "Around each pause" +
            `${history.occupancy.length ? " and concurrent phase, and in between" : ""}. ` +
            whichRun(history),
        datasets: [{label: "in use", data, ...marks(0, "22"), showLine: true, fill: "origin",
            borderWidth: 1.2, pointRadius: data.length > 1 ? 0 : 3}, guide("heap size", capacity)],
        scales: {x: axis("time (s)", {min: 0}), y: axis("MiB", {min: 0, grace: "3%"})}};
}

function predictionChart(history, frames) {
    const predicted = frames.filter(frame => frame.predicted);
    const datasets = distinct(predicted.map(frame => frame.kind)).map(label => ({label,
        ...marks(label, "99"), borderWidth: 0.5, data: predicted.filter(frame => frame.kind === label)
            .map(frame => ({x: frame.predicted, y: frame.ms, note: describeFrame(frame)}))}));
    const times = predicted.map(frame => frame.predicted);
    const diagonal = times.length ? [Math.min(...times), Math.max(...times)] : [];
    return {title: "Predicted and real pauses",
        empty: frames.length ? "The collector predicted none of these pauses." : "This run had no pause.",
        datasets: [...datasets, guide("as predicted", diagonal.map(x => ({x, y: x})))],
        scales: {x: timeAxis("predicted"), y: timeAxis("real")},
        caption: `A pause above the line took longer than the collector expected. ${whichRun(history)}`};
}
