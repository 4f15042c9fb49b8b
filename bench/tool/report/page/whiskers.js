/* A plug-in of Chart.js that draws confidence intervals. */
/* global INK */
/* exported whiskers */
"use strict";

function hasInterval(point) {
    return Number.isFinite(point.low) && point.high > point.low;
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
        const {data: points, borderColor, isCurve} = data.datasets[meta.index];
        if (!points.some(hasInterval)) continue;
        ctx.lineWidth = 1;
        ctx.strokeStyle = isOfBars ? INK : borderColor + opacity(metas.length > 6 ? 0.55 : 0.8);
        ctx.fillStyle = borderColor + opacity(Math.min(0.15, 0.5 / metas.length));
        if (isCurve) drawBand(ctx, meta, points, pixel);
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
