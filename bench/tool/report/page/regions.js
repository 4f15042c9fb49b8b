/* What became of the heap's regions in one run. */
/* global element, figures, fillSection, marks, axis, logAxis, counted, duration, rounded, size,
   whichRun, describeFrame, INK */
/* exported showRegions */
"use strict";

const STATES = {f: ["free", "#edf0f4"], y: ["young", "#7fd1b5"], o: ["old", "#5b9bd0"],
    c: ["candidate", "#f2b950"]};

function sumOver(frames, amountOf) {
    return frames.reduce((sum, frame) => sum + amountOf(frame), 0);
}

function whichChoices(total, drawn) {
    return `${counted(total, "old region")} chosen` +
        (drawn < total ? `, of which ${drawn.toLocaleString("en")} are drawn.` : ".");
}

function describeChoice({region, live, reclaimable, value, predicted, real}) {
    return `region ${region}: ${size(live)} live, ${size(reclaimable)} to gain, value ` +
        `${rounded(value)} MiB/ms; predicted ${duration(predicted)}, took ${duration(real)}`;
}

function stateKeys(dataOf) {
    return Object.entries(STATES).map(([state, [label, backgroundColor]]) =>
        ({label, state, backgroundColor, borderWidth: 0, pointStyle: "rect", data: dataOf(state), order: 1}));
}

/* Paints a column for each frame, a stretch of equal cells at a time, and then its chosen cells. */
function columnsOf(frames, map) {
    return {id: "columns", beforeDatasetsDraw(chart) {
        const {ctx, scales: {x, y}} = chart;
        const height = cell => y.getPixelForValue(cell * map.regions / map.cells);
        const colours = new Map(chart.data.datasets.filter((_, i) => chart.isDatasetVisible(i))
            .map(({state, backgroundColor}) => [state, backgroundColor]));
        const paint = (state, left, width, cell, cells) => {
            if (!colours.has(state)) return;
            ctx.fillStyle = colours.get(state);
            ctx.fillRect(left, height(cell), width, Math.min(-1, height(cell + cells) - height(cell)));
        };
        frames.forEach(({number, cells, chosenCells}, i) => {
            const left = Math.floor(x.getPixelForValue(i ? frames[i - 1].number + 0.5 : 0.5));
            const width = Math.ceil(x.getPixelForValue(number + 0.5)) - left, mark = Math.min(4, width);
            for (const {0: stretch, index} of cells.join("").matchAll(/(.)\1*/g))
                paint(stretch[0], left, width, index, stretch.length);
            for (const cell of chosenCells)
                paint("chosen", x.getPixelForValue(number) - mark / 2, mark, cell, 1);
        });
    }};
}

function mapOverTime(history, frames) {
    const {map} = history, plain = {grid: {display: false}, ticks: {precision: 0, includeBounds: false}};
    const data = frames.flatMap(({number, chosen}) =>
        chosen.map(choice => ({x: number, y: choice.region + 0.5, note: describeChoice(choice)})));
    const unused = [{x: NaN, y: NaN}];
    return {title: "The heap at each collection", wide: true, plugins: [columnsOf(frames, map)],
        datasets: [...stateKeys(() => unused), history.chosen_regions && {label: "chosen", state: "chosen",
            data, backgroundColor: INK, borderWidth: 0, pointRadius: 0, pointHitRadius: 3}].filter(Boolean),
        scales: {x: axis("pause", {min: 0.5, max: frames[frames.length - 1].number + 0.5, ...plain}),
            y: axis("region", {min: 0, max: map.regions, ...plain})},
        caption: `Each column is the heap at the end of a pause, seen through ${map.cells} of its ` +
                 `${map.regions} regions. ${whichRun(history)} ` +
                 whichChoices(history.chosen_regions, sumOver(frames, frame => frame.chosenCount))};
}

function valueChart(history, frames) {
    const choices = frames.flatMap(frame => frame.chosen).filter(choice => choice.predicted);
    const series = (label, index, valueOf) => ({label, ...marks(index, "66"), borderWidth: 0,
        data: choices.map(choice => ({x: 100 * choice.live / (choice.live + choice.reclaimable),
            y: valueOf(choice), note: describeChoice(choice)})).filter(point => isFinite(point.y))});
    return {title: "The value of the chosen regions", wide: true,
        empty: "The collector predicted the cost of none of the regions that it chose.",
        datasets: [series("predicted", 0, choice => choice.value),
            series("real", 1, choice => choice.reclaimable / 2 ** 20 / choice.real)],
        scales: {x: axis("live data in the region (%)", {min: 0}), y: logAxis("value (MiB per ms)")},
        caption: "A region's value is the memory that it frees, over the time to evacuate it. " +
                 whichChoices(history.chosen_regions, choices.length)};
}

function gridChart(frame) {
    const across = Math.ceil(Math.sqrt(frame.cells.length * 2));
    const rows = Math.ceil(frame.cells.length / across);
    const place = cell => ({x: cell % across, y: Math.floor(cell / across), note: `cell ${cell}`});
    const pitch = ({chart: {chartArea}}) =>
        chartArea ? Math.min(chartArea.width / (across + 1), chartArea.height / (rows + 1)) : 1;
    const states = stateKeys(state => frame.cells.flatMap((its, cell) => its === state ? [place(cell)] : []));
    const chosen = {label: "chosen", backgroundColor: INK, borderWidth: 0, pointRadius: 3.5,
        data: frame.chosenCells.map(place)};
    return {title: `The heap after pause ${frame.number}`, options: {layout: {autoPadding: false}},
        caption: `${describeFrame(frame)}. A cell has the colour of the first region that it covers, and ` +
                 `a dot if any of them was chosen: ${counted(frame.chosenCount, "region")} in ` +
                 `${counted(frame.chosenCells.length, "cell")}.`,
        datasets: [...states.map(state => ({...state, pointRadius: each => 0.62 * pitch(each)})), chosen],
        scales: {x: {display: false, min: -1, max: across},
            y: {display: false, min: -1, max: rows, reverse: true}}};
}

function choicesChart(frame) {
    const ranked = [...frame.chosen].sort((a, b) => b.value - a.value);
    const series = (label, index) => ({label, ...marks(index), borderWidth: 0, maxBarThickness: 24,
        data: ranked.map(choice =>
            ({x: String(choice.region), y: choice[label] * 1000, note: describeChoice(choice)}))});
    return {title: `The regions chosen in pause ${frame.number}`, type: "bar",
        empty: frame.chosenCount ? `The page's sample has none of the ${frame.chosenCount} that it chose.`
            : "This pause chose no old region.",
        labels: ranked.map(choice => String(choice.region)),
        datasets: [series("predicted", 0), series("real", 1)],
        scales: {x: axis("region, from the most valuable", {type: "category", grid: {display: false}}),
            y: axis("time to evacuate (µs)")},
        caption: whichChoices(frame.chosenCount, ranked.length)};
}

function showRegions(subject, history, frames) {
    if (!history.map || !frames.length) {
        fillSection("regions", frames.length && element("p", {}, "This run has no map of its heap. A sweep " +
            "records one in repeat 0, or in all with --map-heap, if the collector has regions."));
        return;
    }
    const showFrame = frame => fillSection("collection",
        ...figures(subject, gridChart(frame), history.chosen_regions && choicesChart(frame)));
    const busiest = frames.reduce((a, b) => b.chosenCount > a.chosenCount ? b : a);
    const slider = element("input", {type: "range", max: frames.length - 1,
        value: frames.indexOf(busiest), oninput: () => showFrame(frames[slider.value])});
    fillSection("regions", element("h2", {}, `Regions of ${subject.series}, in ${subject.run}`),
        ...figures(subject, mapOverTime(history, frames),
            history.chosen_regions && valueChart(history, frames)),
        element("label", {className: "wide"}, "Step through the collections", slider),
        element("div", {id: "collection"}));
    showFrame(busiest);
}
