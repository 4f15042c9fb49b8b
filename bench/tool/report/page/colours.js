/* One colour and shape for each name, the same wherever it is drawn. */
/* exported chooseStyles, colour, marks, guide, INK */
"use strict";

const INK = "#1c2530";

/* The first seven are Okabe and Ito's, which colour-blind readers can tell apart. */
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333",
    "#7a52c7", "#8c6d31", "#9aa5b1", "#a6b72b", "#b0123c", "#1b2a80", "#5fd3bc", "#f58fd8", "#2f5d1e",
    "#f4a582", "#6b1f5c", "#0b7c8a"];
const SHAPES = ["circle", "rect", "triangle", "rectRot"];
const styles = new Map();

/* A legend is a list of names that appear together. There are more names than colours, so only
 * those that never meet share one. */
function chooseStyles(legends) {
    const legendsOf = new Map(legends.flat().map(name => [name, []]));
    for (const legend of legends) for (const name of legend) legendsOf.get(name).push(legend);
    for (const [name, own] of legendsOf) {
        const taken = new Set(own.flat().map(other => styles.get(other)));
        let style = 0;
        while (taken.has(style)) style++;
        styles.set(name, style);
    }
}

/* A name that is in no legend, such as "predicted", is given as a number. */
function styleOf(name) {
    return typeof name === "number" ? name : styles.get(name);
}

function colour(name) {
    return PALETTE[styleOf(name) % PALETTE.length];
}

/* Shapes as well as colours, for print in grey. */
function marks(name, opacity = "") {
    return {borderColor: colour(name), backgroundColor: colour(name) + opacity,
        pointStyle: SHAPES[styleOf(name) % SHAPES.length]};
}

function guide(label, data) {
    return {label, data, showLine: true, pointRadius: 0, pointStyle: "line", borderColor: INK,
        borderWidth: 1.5, borderDash: [6, 4]};
}
