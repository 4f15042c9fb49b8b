/* Plug-ins of Chart.js that draw confidence intervals, and keep them clear of one another. */
/* global distinct, INK */
/* exported whiskers, sideBySide */
"use strict";

function hasInterval(point) {
    return Number.isFinite(point.low) && point.high > point.low;
}

/* Beyond this many points, a series is a curve: it gets a band, and is not moved aside. */
const MOST_WHISKERS = 20;

function isCurve(meta) {
    return meta.type !== "bar" && meta.data.length > MOST_WHISKERS;
}

function drawWhiskers(ctx, meta, points, y, pixel) {
    points.forEach((point, i) => {
        if (!hasInterval(point)) return;
        const {x, width = 12} = meta.data[i], cap = Math.min(2, width / 4);
        ctx.beginPath();
        ctx.moveTo(x, pixel(point.low));
        ctx.lineTo(x, pixel(point.high));
        /* One that runs off the chart has no cap. */
        for (const end of [point.low, point.high].filter(each => each >= y.min && each <= y.max)) {
            ctx.moveTo(x - cap, pixel(end));
            ctx.lineTo(x + cap, pixel(end));
        }
        ctx.stroke();
    });
}

function drawBand(ctx, meta, points, pixel) {
    const edge = end => points.flatMap((point, i) =>
        isFinite(point.y) ? [[meta.data[i].x, pixel(hasInterval(point) ? point[end] : point.y)]] : []);
    ctx.beginPath();
    for (const corner of [...edge("low"), ...edge("high").reverse()]) ctx.lineTo(...corner);
    ctx.fill();
}

function drawIntervals(chart, isOfBars) {
    const {ctx, data, scales: {y}} = chart, metas = chart.getSortedVisibleDatasetMetas();
    const pixel = value => y.getPixelForValue(Math.min(Math.max(value, y.min), y.max));
    const opacity = share => Math.ceil(255 * share).toString(16).padStart(2, "0");
    ctx.save();
    for (const meta of metas.filter(({type}) => (type === "bar") === isOfBars)) {
        const {data: points, borderColor} = data.datasets[meta.index];
        if (!points.some(hasInterval)) continue;
        ctx.lineWidth = 1;
        ctx.strokeStyle = isOfBars ? INK : borderColor + opacity(metas.length > 6 ? 0.45 : 0.8);
        ctx.fillStyle = borderColor + opacity(Math.min(0.15, 0.5 / metas.length));
        if (isCurve(meta)) drawBand(ctx, meta, points, pixel);
        else drawWhiskers(ctx, meta, points, y, pixel);
    }
    ctx.restore();
}

const whiskers = {
    id: "whiskers",

    /* A very wide interval runs off the chart, or it would flatten everything else. */
    afterDataLimits(chart, {scale}) {
        if (scale.axis !== "y" || scale.options.max !== undefined) return;
        for (const {index} of chart.getSortedVisibleDatasetMetas())
            for (const {y, low, high} of chart.data.datasets[index].data.filter(hasInterval)) {
                scale.max = Math.max(scale.max, Math.min(high, y + Math.abs(y)));
                scale.min = Math.min(scale.min, Math.max(low, y - Math.abs(y) / 2));
            }
    },

    /* Intervals go under all points, and over bars. */
    beforeDatasetsDraw: chart => drawIntervals(chart, false),
    afterDatasetsDraw: chart => drawIntervals(chart, true),
};

/* Moves each series a few pixels aside, so that points with the same x stand in a row. The row
 * stays narrower than the gap to the next x, and inside the plot. */
const sideBySide = {
    id: "sideBySide",
    afterDatasetsUpdate(chart) {
        const metas = chart.getSortedVisibleDatasetMetas(), pixel = x => chart.scales.x.getPixelForValue(x);
        if (metas.some(isCurve)) return;
        const places = distinct(metas.flatMap(meta => meta._parsed.map(({x}) => pixel(x))))
            .sort((a, b) => a - b);
        const {left, right} = chart.chartArea;
        const gap = Math.min(2 * (places[0] - left), 2 * (right - places[places.length - 1]),
            ...places.slice(1).map((x, i) => x - places[i]));
        const step = Math.min(8, 0.75 * Math.min(gap, 110) / metas.length);
        metas.forEach((meta, order) => meta.data.forEach((point, i) => {
            point.x = pixel(meta._parsed[i].x) + step * (order - (metas.length - 1) / 2);
        }));
    },
};
