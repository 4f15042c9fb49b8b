/* The tables and charts that exhibits.h describes. The page only draws them. */
/* global element, table, figures, marks, axis, logAxis, axisOfValues, axisOfNames, sideBySide, distinct,
   rounded, withInterval */
/* exported exhibitsOf, heapsOf */
"use strict";

const HEADINGS = {overview: "Across workloads", axes: "Against swept options", cost: "Cost",
    responsiveness: "Responsiveness", memory: "Memory", counters: "Counters"};
const MOST_SWEPT_VALUES = 16, MOST_NARROW_BARS = 16;

function exactly(value) {
    return value.toLocaleString("en", {maximumSignificantDigits: Number.isInteger(value) ? 15 : 4});
}

/* The few values of x that the series share, or null if x is continuous. */
function sweptValuesOf({x: {categories}, series}) {
    if (categories) return [...categories.keys()];
    const values = distinct(series.flatMap(({points}) => points.map(([x]) => x))).sort((a, b) => a - b);
    const areShared = series.some(({points}) => 2 * points.length > values.length);
    return areShared && values.length <= MOST_SWEPT_VALUES ? values : null;
}

function horizontalAxis({x: {label, log, categories}, kind}, swept) {
    if (categories) return axisOfNames(label, categories, {stacked: kind === "stacked"});
    if (swept) return axisOfValues(label, swept, exactly, log);
    return log ? logAxis(label) : axis(label);
}

function verticalAxis({y: {label, log}, kind}) {
    return log ? logAxis(label)
        : axis(label, {beginAtZero: true, stacked: kind === "stacked", ticks: {callback: y => rounded(y)}});
}

/* A line breaks at a swept value that it lacks, or it would pass through a heap where runs failed. */
function datasetOf({x: {label, categories}, kind}, {name, points}, swept) {
    const known = points.map(([x, y, low, high]) => ({x, y,
        /* In a stack, a part does not start at zero, so its interval is only in the tooltip. */
        ...kind !== "stacked" && low !== null && {low, high: high ?? Infinity},
        note: `${name}, ${label} ${categories ? categories[x] : exactly(x)}: ` +
            withInterval([y, low, high])}));
    const data = swept?.flatMap(x => {
        const there = known.filter(point => point.x === x);
        return there.length ? there : [{x, y: NaN}];
    }) ?? known;
    const look = kind === "lines"
        ? {showLine: true, borderWidth: 1.5, isCurve: !swept, pointRadius: swept ? 3 : 1.5}
        : {borderWidth: 0, maxBarThickness: 48, pointStyle: "rect"};
    return {label: name, series: name, data, ...marks(name), ...look};
}

/* A title is what is shown, then ": " and the workload's label, then the heap. In a stacked chart,
 * the collectors are the categories. */
function subjectOfExhibit({title, workload, heap, kind, x}, allHeaps) {
    const [topic, ...label] = (heap === null ? title : title.slice(0, -`, heap ${heap}`.length)).split(": ");
    return {topic, workload: workload ?? (label.join(": ") || "all workloads"),
        heaps: heap !== null ? [heap] : workload !== null ? allHeaps : [],
        series: kind === "stacked" ? x.categories : undefined};
}

/* Where lower is better, a gap would pass for the best bar of all. A stack is missing only as a whole. */
const missingBars = {
    id: "missingBars",
    afterDatasetsDraw(chart) {
        const {ctx, data, chartArea, scales} = chart, metas = chart.getSortedVisibleDatasetMetas();
        const lacks = (meta, i) => isNaN(data.datasets[meta.index].data[i].y);
        ctx.save();
        Object.assign(ctx, {fillStyle: "#b3261e", textAlign: "center", textBaseline: "bottom",
            font: `bold 14px ${Chart.defaults.font.family}`});
        for (const meta of scales.x.options.stacked ? metas.slice(0, 1) : metas)
            meta.data.forEach(({x}, i) => {
                if (scales.x.options.stacked ? metas.every(each => lacks(each, i)) : lacks(meta, i))
                    ctx.fillText("×", x, chartArea.bottom - 2);
            });
        ctx.restore();
    },
};

function chartOf(exhibit, isUnderTable) {
    const {title, caption, empty, kind, series, x: {categories}} = exhibit, swept = sweptValuesOf(exhibit);
    const bars = categories?.length * (kind === "bars" ? series.length : 2);
    return {title, caption, empty, datasets: series.map(each => datasetOf(exhibit, each, swept)),
        type: kind === "lines" ? "scatter" : "bar", labels: categories,
        isUnderTable, wide: kind !== "lines" && bars > MOST_NARROW_BARS,
        plugins: kind !== "lines" ? [missingBars] : swept ? [sideBySide(swept)] : [],
        scales: {x: horizontalAxis(exhibit, swept), y: verticalAxis(exhibit)}};
}

function tableOf({title, caption, columns, rows}) {
    return element("div", {className: "exhibit wide"},
        element("h3", {}, title), table(columns, rows), element("p", {className: "caption"}, caption));
}

function heapsOf({tables, charts}) {
    return distinct([...tables, ...charts].map(({heap}) => heap).filter(heap => heap !== null));
}

/* Those at the heap, and those across heaps; section by section, with a table above its chart. */
function exhibitsOf(all, heap, isWanted = () => true) {
    const heaps = heapsOf(all);
    return Object.keys(HEADINGS).filter(isWanted).flatMap(section => {
        const isHere = each => each.section === section && (each.heap === null || each.heap === heap);
        const tables = all.tables.filter(isHere), charts = all.charts.filter(isHere);
        const parts = distinct([...tables, ...charts].map(({title}) => title)).flatMap(title => [
            ...tables.filter(each => each.title === title).map(tableOf),
            ...charts.filter(each => each.title === title).flatMap(each => figures(
                subjectOfExhibit(each, heaps), chartOf(each, tables.some(its => its.title === title))))]);
        return parts.length ? [element("h2", {}, HEADINGS[section]), ...parts] : [];
    });
}
