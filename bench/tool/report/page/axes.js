/* Axes whose labels stay apart. */
/* global rounded, duration */
/* exported axis, logAxis, timeAxis, axisOfValues, axisOfNames */
"use strict";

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

function widthOfLabel(ctx, label) {
    ctx.save();
    ctx.font = `${Chart.defaults.font.size}px ${Chart.defaults.font.family}`;
    const width = Math.max(...[label].flat().map(line => ctx.measureText(line).width));
    ctx.restore();
    return width;
}

/* A tick at each of the values that were swept, but for one whose label would touch the last.
 * Chart.js's own skipping takes ticks to be evenly spaced, and these are not. */
function axisOfValues(title, values, labelOf, isLog) {
    const [there, back] = isLog ? [Math.log, Math.exp] : [Number, Number];
    const sorted = [...values].sort((a, b) => a - b);
    const first = there(sorted[0]), last = there(sorted[sorted.length - 1]);
    const margin = (last - first) / Math.max(8, 2 * sorted.length) || Math.abs(first) / 2 || 1;
    const afterBuildTicks = scale => {
        const pixelsPerUnit = (scale.chart.width - 90) / (last - first + 2 * margin);
        let taken = -Infinity;
        scale.ticks = sorted.filter(value => {
            const middle = there(value) * pixelsPerUnit, half = widthOfLabel(scale.ctx, labelOf(value)) / 2;
            if (middle - half < taken + 6) return false;
            taken = middle + half;
            return true;
        }).map(value => ({value}));
    };
    return axis(title, {type: isLog ? "logarithmic" : "linear", afterBuildTicks,
        min: back(first - margin), max: back(last + margin),
        ticks: {callback: value => labelOf(value), autoSkip: false, maxRotation: 0}});
}

/* Every name is shown: a word to a line if they are long, and tilted if that is not enough. */
function axisOfNames(title, labels, more) {
    const afterTickToLabelConversion = ({ctx, chart, ticks}) => {
        const fit = lines => widthOfLabel(ctx, lines) + 8 < (chart.width - 90) / labels.length;
        if (fit(labels) || !fit(labels.join(" ").split(" "))) return;
        for (const tick of ticks) tick.label = tick.label.split(" ");
    };
    return axis(title, {type: "category", labels, offset: true, grid: {display: false},
        afterTickToLabelConversion, ticks: {autoSkip: false, maxRotation: 90}, ...more});
}
