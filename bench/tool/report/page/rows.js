/* A plug-in of Chart.js that moves each series a few pixels aside, so that points with the same x
 * stand in a row and hide none of the others. A shaded strip shows that they belong to one x. */
/* exported sideBySide */
"use strict";

const WIDEST_ROW = 80, WIDEST_STEP = 8;

/* For each x, its pixel and the step between series. A row stays clear of the next, and of the edge. */
function rowsOf(chart, values) {
    const places = values.map(x => chart.scales.x.getPixelForValue(x)), {left, right} = chart.chartArea;
    const count = chart.getVisibleDatasetCount();
    return new Map(places.map((middle, i) => {
        const gap = Math.min(i ? middle - places[i - 1] : 2 * (middle - left),
            i + 1 < places.length ? places[i + 1] - middle : 2 * (right - middle));
        const step = Math.min(WIDEST_STEP, Math.min(WIDEST_ROW, 0.75 * gap) / count);
        return [values[i], {middle, step, width: step * count}];
    }));
}

function sideBySide(values) {
    return {
        id: "sideBySide",
        afterDatasetsUpdate(chart) {
            const metas = chart.getSortedVisibleDatasetMetas(), rows = rowsOf(chart, values);
            metas.forEach((meta, order) => meta.data.forEach((point, i) => {
                const {middle, step} = rows.get(chart.data.datasets[meta.index].data[i].x);
                point.x = middle + step * (order - (metas.length - 1) / 2);
            }));
        },
        beforeDraw(chart) {
            const {ctx, chartArea: {top, height}} = chart;
            if (chart.getVisibleDatasetCount() < 2) return;
            ctx.save();
            ctx.fillStyle = "#f1f4f8";
            for (const {middle, width} of rowsOf(chart, values).values())
                ctx.fillRect(middle - width / 2, top, width, height);
            ctx.restore();
        },
    };
}
