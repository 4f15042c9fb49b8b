/* A chart in its frame, with a title, a caption, and buttons that save it. */
/* global element, save, whiskers, INK */
/* exported draw, figures, fillSection */
"use strict";

const PLOT_HEIGHT = 300, MANY_SERIES = 6;

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = INK;
Chart.defaults.borderColor = "#e8ecf1";
Object.assign(Chart.defaults.font, {family: "Helvetica, Arial, sans-serif", size: 13});
Object.assign(Chart.defaults.plugins.legend.labels, {usePointStyle: true, boxHeight: 8});

const whitePaper = {
    id: "paper",
    beforeDraw({ctx, width, height}) {
        ctx.save();
        ctx.fillStyle = "white";
        ctx.fillRect(0, 0, width, height);
        ctx.restore();
    },
};

/* The plot keeps its height, and the picture grows by what the legend and the labels need. */
function heightFor({height, chartArea}) {
    return Math.round(height - chartArea.height) + PLOT_HEIGHT;
}

/* The chart is laid out with room to spare, and then cut to size. */
function draw(canvas, width, {type = "scatter", labels, datasets, scales, plugins = [], options}, more = {}) {
    const label = item => item.raw.note || `${item.dataset.label}: ${item.formattedValue}`;
    /* With `segment`, lines are stroked point by point, which is how svgOf can follow them. */
    const data = {labels, datasets: datasets.map(dataset => ({segment: {}, ...dataset}))};
    const {headings, devicePixelRatio} = more;
    Object.assign(canvas, {width, height: Math.min(4000, 2 * PLOT_HEIGHT + 48 * datasets.length)});
    const chart = new Chart(canvas, {type, data,
        plugins: [{id: "wait", beforeRender: ({isFitted}) => isFitted === true}, whitePaper, whiskers,
            ...plugins],
        options: {scales, responsive: false, ...devicePixelRatio && {devicePixelRatio}, ...options,
            plugins: {tooltip: {callbacks: {label}}, ...options?.plugins, ...headings}}});
    chart.isFitted = true;
    chart.resize(width, heightFor(chart));
    return chart;
}

/* A workload may have dozens of charts, so each is drawn only when it comes near the window. */
const approaching = new IntersectionObserver(entries => {
    for (const {isIntersecting, target} of entries) if (isIntersecting) target.draw();
}, {rootMargin: "600px"});

/* The series that the reader has not hidden by a click on the legend. */
function visibleOf(chart, canvas) {
    const drawn = Chart.getChart(canvas);
    return chart.datasets.filter((_, i) => !drawn || drawn.isDatasetVisible(i));
}

function emptyFigure({title, empty}) {
    return element("figure", {className: "empty"}, element("h3", {}, title), element("p", {}, empty));
}

function figure(chart, subject) {
    if (!chart.datasets.some(dataset => dataset.data.length)) return emptyFigure(chart);
    const wide = chart.wide || chart.datasets.filter(dataset => dataset.series).length > MANY_SERIES;
    const canvas = element("canvas", {role: "img", ariaLabel: chart.title});
    const plot = element("div", {className: "plot"}, canvas);
    const buttons = ["svg", "png"].map(format => element("button", {title: "Save for print",
        onclick: () => save({...chart, wide, datasets: visibleOf(chart, canvas)}, subject, format)},
    format.toUpperCase()));
    const frame = element("figure", {className: wide || chart.isUnderTable ? "wide" : ""},
        element("div", {className: "bar"}, element("h3", {}, chart.title), ...buttons),
        plot, element("figcaption", {}, chart.caption));
    frame.draw = () => {
        const drawn = Chart.getChart(canvas), width = plot.clientWidth;
        if (!width || drawn?.width === width) return;
        const visible = visibleOf(chart, canvas);
        drawn?.destroy();
        draw(canvas, width, {...chart,
            datasets: chart.datasets.map(dataset => ({...dataset, hidden: !visible.includes(dataset)}))});
    };
    approaching.observe(frame);
    return frame;
}

/* The subject says what the charts are of: {topic, workload, heaps, series, run}, where these apply.
 * A chart's `empty` says why it would have nothing to draw. */
function figures(subject, ...charts) {
    return charts.filter(Boolean).map(chart => figure(chart, subject));
}

function fillSection(id, ...children) {
    const section = document.getElementById(id);
    for (const frame of section.querySelectorAll("figure")) approaching.unobserve(frame);
    for (const canvas of section.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
    section.replaceChildren(...children.filter(Boolean));
}

/* Observing a frame again draws it again, if it is near and its width has changed. */
addEventListener("resize", () => {
    approaching.disconnect();
    for (const frame of document.querySelectorAll("figure:not(.empty)")) approaching.observe(frame);
});
addEventListener("beforeprint", () => {
    for (const frame of document.querySelectorAll("figure:not(.empty)")) frame.draw();
});
