/* A chart in its frame, with a title, a caption, and buttons that save it. */
/* global element, svgOf, rounded, duration */
/* exported figure, fillSection, colour, marks, axis, logAxis, timeAxis, guide, INK */
"use strict";

const INK = "#1c2530";

/* The first seven are Okabe and Ito's, which colour-blind readers can tell apart. */
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333",
    "#7a52c7", "#8c6d31", "#9aa5b1", "#a6b72b"];
const SHAPES = ["circle", "rect", "triangle", "rectRot"];

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = INK;
Chart.defaults.borderColor = "#e8ecf1";
Object.assign(Chart.defaults.font, {family: "Helvetica, Arial, sans-serif", size: 13});
Object.assign(Chart.defaults.plugins.legend.labels, {usePointStyle: true, boxHeight: 8});

function colour(index) {
    return PALETTE[index % PALETTE.length];
}

/* Shapes as well as colours, for print in grey. */
function marks(index, opacity = "") {
    return {borderColor: colour(index), backgroundColor: colour(index) + opacity,
        pointStyle: SHAPES[index % SHAPES.length]};
}

function guide(label, data) {
    return {label, data, showLine: true, pointRadius: 0, pointStyle: "line", borderColor: INK,
        borderWidth: 1.5, borderDash: [6, 4]};
}

function axis(title, more = {}) {
    return {type: "linear", title: {display: true, text: title}, ...more};
}

/* Ticks at 1, 2 and 5 times each power of ten; or fewer, or more, to suit the range. */
function logAxis(title, format = rounded, more = {}) {
    const afterBuildTicks = scale => {
        const decades = Math.log10(scale.max / scale.min);
        const digits = decades > 3.7 ? /^1e/ : decades > 1 ? /^[125]e/ : /./;
        scale.ticks = scale.ticks.filter(({value}) =>
            value > scale.min && value < scale.max && digits.test(value.toExponential(0)));
    };
    const afterDataLimits = scale => Object.assign(scale, {min: scale.min / 1.2, max: scale.max * 1.3});
    return axis(title, {type: "logarithmic", bounds: "data", afterDataLimits, afterBuildTicks,
        ticks: {callback: value => format(value), maxRotation: 0}, ...more});
}

function timeAxis(title, more) {
    return logAxis(title, duration, more);
}

/* Whiskers on the points that have an interval. */
const intervals = {
    id: "intervals",
    beforeDatasetDraw({ctx, data, scales: {y}}, {index, meta}) {
        const dataset = data.datasets[index];
        const pixel = value => Math.max(y.top, Math.min(y.bottom,
            y.getPixelForValue(Math.max(value, y.min))));
        ctx.save();
        Object.assign(ctx, {strokeStyle: dataset.borderColor, lineWidth: 1});
        dataset.data.forEach((point, i) => {
            if (!(point.high > point.low)) return;
            const x = meta.data[i].x, ends = [point.low, point.high].map(pixel);
            ctx.beginPath();
            ends.forEach(end => ctx.lineTo(x, end));
            /* One that runs off the chart has no cap. */
            for (const end of ends.filter(each => each > y.top + 0.5 && each < y.bottom - 0.5)) {
                ctx.moveTo(x - 3, end);
                ctx.lineTo(x + 3, end);
            }
            ctx.stroke();
        });
        ctx.restore();
    },
};

const whitePaper = {
    id: "paper",
    beforeDraw({ctx, width, height}) {
        ctx.save();
        ctx.fillStyle = "white";
        ctx.fillRect(0, 0, width, height);
        ctx.restore();
    },
};

function draw(canvas, {type = "scatter", labels, datasets, scales, plugins = [], options}, more) {
    const label = item => item.raw.note || `${item.dataset.label}: ${item.formattedValue}`;
    /* With `segment`, lines are stroked point by point, which is how svgOf can follow them. */
    const data = {labels, datasets: datasets.map(dataset => ({segment: {}, ...dataset}))};
    return new Chart(canvas, {type, data, plugins: [whitePaper, intervals, ...plugins],
        options: {scales, plugins: {tooltip: {callbacks: {label}}}, ...options, ...more}});
}

/* Drawn afresh, so that the file does not depend on the window: 7 inches at 400 dots an inch. */
function save(chart, format) {
    const canvas = element("canvas", {width: chart.wide ? 1100 : 700, height: 400});
    const copy = draw(canvas, chart, {responsive: false, devicePixelRatio: format === "png" ? 4 : 1});
    const href = format === "png" ? canvas.toDataURL()
        : `data:image/svg+xml,${encodeURIComponent(svgOf(copy))}`;
    copy.destroy();
    const name = chart.title.toLowerCase().replace(/\W+/g, "-");
    element("a", {href, download: `${name}.${format}`}).click();
}

function figure(chart) {
    const canvas = element("canvas", {role: "img", ariaLabel: chart.title});
    const hasData = chart.datasets.some(dataset => dataset.data.length);
    const buttons = ["svg", "png"].map(format => element("button",
        {title: "Save for print", onclick: () => save(chart, format)}, format.toUpperCase()));
    const frame = element("figure", {className: chart.wide ? "wide" : ""},
        element("div", {className: "bar"}, element("h3", {}, chart.title), ...hasData ? buttons : []),
        element("div", {className: "plot"}, hasData ? canvas : element("p", {}, "Nothing to draw.")),
        element("figcaption", {}, chart.caption));
    if (hasData) frame.draw = () => canvas.isConnected && draw(canvas, chart);
    return frame;
}

/* Charts are drawn one at a time, later, so that the page shows and responds in between. */
function fillSection(id, ...children) {
    const section = document.getElementById(id);
    for (const chart of Object.values(Chart.instances))
        if (section.contains(chart.canvas)) chart.destroy();
    section.replaceChildren(...children.filter(Boolean));
    for (const child of section.children) if (child.draw) setTimeout(child.draw);
}
