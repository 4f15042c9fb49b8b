/* The heap in one run of a configuration: how full it was, and what became of its regions. */
/* global element, figure, fillSection, marks, axis, logAxis, timeAxis, guide, counted, distinct,
   duration, rounded, size, INK */
/* exported framesOf, occupancyChart, showRegions */
"use strict";

const STATES = {f: ["free", "#edf0f4"], y: ["young", "#7fd1b5"], o: ["old", "#5b9bd0"],
    c: ["candidate", "#f2b950"]};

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

/* One for each pause that was kept. */
function framesOf({frames, names, map}) {
    const choices = new Map(frames.map(([pause]) => [pause, []]));
    for (const [pause, region, live, reclaimable, predicted, real] of map ? map.choices : [])
        choices.get(pause).push({region, live, reclaimable, predicted: predicted / 1e6,
            real: real / 1e6, cell: Math.floor(region * map.cells / map.regions),
            value: reclaimable / 2 ** 20 / (predicted / 1e6)});
    let cells = map && Array(map.cells).fill("f");
    return frames.map(([pause, startUs, ns, predicted, kind, before, after, chosenCount], i) => {
        cells = map && cellsAfter(cells, map.changes[i]);
        return {number: pause + 1, at: startUs / 1e6, ms: ns / 1e6, predicted: predicted / 1e6,
            kind: names[kind], before: before / 1024, after: after / 1024, cells, chosenCount,
            chosen: choices.get(pause)};
    });
}

function whichRun({repeat, pauses, frames}) {
    return `Repeat ${repeat}` + (frames.length < pauses
        ? `: ${frames.length} of its ${counted(pauses, "pause")}, the longest among them.` : ".");
}

function whichChoices(frames) {
    const total = frames.reduce((sum, frame) => sum + frame.chosenCount, 0);
    const drawn = frames.reduce((sum, frame) => sum + frame.chosen.length, 0);
    return `${counted(total, "old region")} chosen` +
        (drawn < total ? `, of which ${drawn.toLocaleString("en")} are drawn.` : ".");
}

function occupancyChart(group, history, frames) {
    const data = frames.flatMap(({at, ms, before, after}) =>
        [{x: at, y: before}, {x: at + ms / 1000, y: after}])
        .concat(history.occupancy.map(([us, kib]) => ({x: us / 1e6, y: kib / 1024})))
        .sort((a, b) => a.x - b.x);
    const capacity = [data[0], data[data.length - 1]].filter(Boolean)
        .map(({x}) => ({x, y: group.heap_bytes / 2 ** 20}));
    return figure({title: "Heap occupancy",
        caption: "Around each pause" +
            `${history.occupancy.length ? " and concurrent phase, and in between" : ""}. ` +
            whichRun(history),
        datasets: [{label: "in use", data, ...marks(0, "22"), showLine: true, fill: "origin",
            borderWidth: 1.2, pointRadius: 0}, guide("heap size", capacity)],
        scales: {x: axis("time (s)", {min: 0}), y: axis("MiB", {min: 0, grace: "3%"})}});
}

function stateKeys(dataOf) {
    return Object.entries(STATES).map(([state, [label, backgroundColor]]) =>
        ({label, backgroundColor, borderWidth: 0, pointStyle: "rect", data: dataOf(state), order: 1}));
}

/* Paints a column for each frame under the chart's points, a stretch of equal cells at a time. */
function columnsOf(frames, map) {
    return {id: "columns", beforeDatasetsDraw({ctx, scales: {x, y}}) {
        const height = cell => y.getPixelForValue(cell * map.regions / map.cells);
        frames.forEach(({number, cells}, i) => {
            const left = Math.floor(x.getPixelForValue(i ? frames[i - 1].number + 0.5 : 0.5));
            const width = Math.ceil(x.getPixelForValue(number + 0.5)) - left;
            for (const {0: stretch, index} of cells.join("").matchAll(/(.)\1*/g)) {
                ctx.fillStyle = STATES[stretch[0]][1];
                ctx.fillRect(left, height(index), width, height(index + stretch.length) - height(index));
            }
        });
    }};
}

function describeChoice({region, live, reclaimable, value, predicted, real}) {
    return `region ${region}: ${size(live)} live, ${size(reclaimable)} to gain, value ` +
        `${rounded(value)} MiB/ms; predicted ${duration(predicted)}, took ${duration(real)}`;
}

function mapOverTime(history, frames) {
    const {map} = history, plain = {grid: {display: false}, ticks: {precision: 0, includeBounds: false}};
    const data = frames.flatMap(({number, chosen}) =>
        chosen.map(choice => ({x: number, y: choice.region + 0.5, note: describeChoice(choice)})));
    const unused = [{x: NaN, y: NaN}];
    return figure({title: "The heap at each collection", wide: true, plugins: [columnsOf(frames, map)],
        datasets: [...stateKeys(() => unused),
            {label: "chosen", data, backgroundColor: INK, borderWidth: 0, pointRadius: 1.3}],
        scales: {x: axis("pause", {min: 0.5, max: frames[frames.length - 1].number + 0.5, ...plain}),
            y: axis("region", {min: 0, max: map.regions, ...plain})},
        caption: `Each column is the heap at the end of a pause, seen through ${map.cells} of its ` +
                 `${map.regions} regions. ${whichRun(history)} ${whichChoices(frames)}`});
}

function predictionChart(frames) {
    const predicted = frames.filter(frame => frame.predicted);
    const datasets = distinct(predicted.map(frame => frame.kind)).map((label, index) => ({label,
        ...marks(index, "99"), borderWidth: 0.5, data: predicted.filter(frame => frame.kind === label)
            .map(frame => ({x: frame.predicted, y: frame.ms, note: describeFrame(frame)}))}));
    const times = predicted.map(frame => frame.predicted);
    const diagonal = times.length ? [Math.min(...times), Math.max(...times)] : [];
    return figure({title: "Predicted and real pauses",
        datasets: [...datasets, guide("as predicted", diagonal.map(x => ({x, y: x})))],
        scales: {x: timeAxis("predicted"), y: timeAxis("real")},
        caption: "A pause above the line took longer than the collector expected."});
}

function valueChart(frames) {
    const choices = frames.flatMap(frame => frame.chosen).filter(choice => choice.predicted);
    const series = (label, index, valueOf) => ({label, ...marks(index, "66"), borderWidth: 0,
        data: choices.map(choice => ({x: 100 * choice.live / (choice.live + choice.reclaimable),
            y: valueOf(choice), note: describeChoice(choice)})).filter(point => isFinite(point.y))});
    return figure({title: "The value of the chosen regions",
        datasets: [series("predicted", 0, choice => choice.value),
            series("real", 1, choice => choice.reclaimable / 2 ** 20 / choice.real)],
        scales: {x: axis("live data in the region (%)", {min: 0}), y: logAxis("value (MiB per ms)")},
        caption: "A region's value is the memory that it frees, over the time to evacuate it. " +
                 whichChoices(frames)});
}

function describeFrame({number, kind, at, ms, predicted}) {
    return `Pause ${number}, ${kind}, at ${duration(at * 1000)}: ` +
        `${predicted ? `predicted ${duration(predicted)}, ` : ""}took ${duration(ms)}`;
}

function gridChart(frame) {
    const across = Math.ceil(Math.sqrt(frame.cells.length * 2));
    const rows = Math.ceil(frame.cells.length / across);
    const place = cell => ({x: cell % across, y: Math.floor(cell / across), note: `cell ${cell}`});
    const pointRadius = ({chart}) => 0.6 * Math.min(chart.width / across, (chart.height - 50) / rows);
    const states = stateKeys(state => frame.cells.flatMap((its, cell) => its === state ? [place(cell)] : []));
    const chosen = {label: "chosen", backgroundColor: INK, borderWidth: 0, pointRadius: 3.5,
        data: frame.chosen.map(choice => ({...place(choice.cell), note: describeChoice(choice)}))};
    return figure({title: `The heap after pause ${frame.number}`,
        caption: `${describeFrame(frame)}. A cell has the colour of the first region that it ` +
                 "covers, and a dot if any of them was chosen.",
        datasets: [...states.map(state => ({...state, pointRadius})), chosen],
        scales: {x: {display: false, min: -1, max: across},
            y: {display: false, min: -1, max: rows, reverse: true}}});
}

function choicesChart(frame) {
    const ranked = [...frame.chosen].sort((a, b) => b.value - a.value);
    const series = (label, index) => ({label, ...marks(index), borderWidth: 0, maxBarThickness: 24,
        data: ranked.map(choice =>
            ({x: String(choice.region), y: choice[label] * 1000, note: describeChoice(choice)}))});
    return figure({title: `The regions chosen in pause ${frame.number}`, type: "bar",
        labels: ranked.map(choice => String(choice.region)),
        datasets: [series("predicted", 0), series("real", 1)],
        scales: {x: axis("region, from the most valuable", {type: "category", grid: {display: false}}),
            y: axis("time to evacuate (µs)")},
        caption: whichChoices([frame])});
}

function showRegions(group, history, frames) {
    if (!history || !history.map || !frames.length) return fillSection("regions");
    const showFrame = frame =>
        fillSection("collection", gridChart(frame), group.chooses_regions && choicesChart(frame));
    const busiest = frames.reduce((a, b) => b.chosenCount > a.chosenCount ? b : a);
    const slider = element("input", {type: "range", max: frames.length - 1,
        value: frames.indexOf(busiest), oninput: () => showFrame(frames[slider.value])});
    fillSection("regions", element("h2", {}, `Regions of ${group.series}`),
        mapOverTime(history, frames), predictionChart(frames),
        group.chooses_regions && valueChart(frames),
        element("label", {className: "wide"}, "Step through the collections", slider),
        element("div", {id: "collection"}));
    return showFrame(busiest);
}
