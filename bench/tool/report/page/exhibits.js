/* The tables and charts that exhibits.h describes. The page only draws them. */
/* global element, table, figures, marks, axis, logAxis, axisOfValues, sideBySide, distinct, rounded,
   withInterval */
/* exported exhibitsOf */
"use strict";

const MOST_TICKED_VALUES = 16, MANY_CATEGORIES = 8;

function exactly(value) {
    return Number.isInteger(value) ? value.toLocaleString("en") : rounded(value);
}

function horizontalAxis({x: {label, log, categories}, kind}, values) {
    if (categories)
        return axis(label, {type: "category", labels: categories, offset: true, stacked: kind === "stacked",
            grid: {display: false}, ticks: {autoSkip: false, maxRotation: 90}});
    if (values.length <= MOST_TICKED_VALUES) return axisOfValues(label, values, exactly, log);
    return log ? logAxis(label) : axis(label);
}

function verticalAxis({y: {label, log}, kind}) {
    return log ? logAxis(label) : axis(label, {beginAtZero: true, stacked: kind === "stacked"});
}

function datasetOf({x: {label, categories}, kind}, {name, points}) {
    const data = points.map(([at, y, low, high]) => {
        const x = typeof at === "string" ? categories.indexOf(at) : at;
        const where = categories ? categories[x] : `${label} ${exactly(x)}`;
        if (y === null) return {x, y: NaN};
        /* In a stack, a part does not start at zero, so its interval is only in the tooltip. */
        return {x, y, ...kind !== "stacked" && {low, high},
            note: `${name}, ${where}: ${withInterval([y, low, high])}`};
    });
    const look = kind === "lines" ? {showLine: true, borderWidth: 1.5, pointRadius: data.length > 50 ? 0 : 3}
        : {borderWidth: 0, maxBarThickness: 48, pointStyle: "rect"};
    return {label: name, series: name, data: data.some(({y}) => isFinite(y)) ? data : [], ...marks(name),
        ...look};
}

function chartOf(exhibit) {
    const {title, caption, kind, series, x: {categories}} = exhibit;
    const datasets = series.map(each => datasetOf(exhibit, each));
    const values = distinct(datasets.flatMap(({data}) => data.map(({x}) => x)));
    return {title, caption, datasets, empty: exhibit.empty ?? "No completed run gave this figure.",
        type: kind === "lines" ? "scatter" : "bar", labels: categories,
        wide: categories?.length * (kind === "bars" ? series.length / 2 : 1) > MANY_CATEGORIES,
        plugins: kind === "lines" ? [sideBySide] : [],
        scales: {x: horizontalAxis(exhibit, values), y: verticalAxis(exhibit)}};
}

function tableOf({title, caption, columns, rows}) {
    const sheet = table(columns, rows);
    sheet.prepend(element("h3", {}, title));
    sheet.append(element("p", {className: "caption"}, caption));
    sheet.classList.add("exhibit");
    return sheet;
}

/* Section by section, with the tables first. */
function exhibitsOf({tables, charts}, subject) {
    return distinct([...tables, ...charts].map(({section}) => section)).flatMap(section => [
        element("h2", {className: "section"}, section),
        ...tables.filter(each => each.section === section).map(tableOf),
        ...figures(subject, ...charts.filter(each => each.section === section).map(chartOf))]);
}
