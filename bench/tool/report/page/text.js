/* Numbers as words, and elements. Every name from a result goes in as text, never as markup. */
/* exported element, block, rounded, duration, size, counted, distinct, withInterval, table */
"use strict";

function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children.filter(child => child !== null));
    return made;
}

function block(name, index) {
    return JSON.parse(document.getElementById(`${name}-${index}`).textContent);
}

const rounded = new Intl.NumberFormat("en", {maximumSignificantDigits: 3}).format;

function duration(ms) {
    if (ms >= 1000) return `${rounded(ms / 1000)} s`;
    return ms >= 1 || !ms ? `${rounded(ms)} ms` : `${rounded(ms * 1000)} µs`;
}

function size(bytes) {
    return `${rounded(bytes / 2 ** 20)} MiB`;
}

function counted(count, noun) {
    return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function distinct(values) {
    return [...new Set(values)];
}

/* All to the same decimal place. */
function withInterval([value, low, high]) {
    if (low === null) return rounded(value);
    const decimals = Math.min(6, Math.max(0, 2 - Math.floor(Math.log10(Math.abs(value) || 100))));
    return `${value.toFixed(decimals)} (${low.toFixed(decimals)} to ${high?.toFixed(decimals) ?? "∞"})`;
}

/* A cell is a text, or a list of texts and elements. */
function table(headings, rows) {
    const row = (tag, cells) =>
        element("tr", {}, ...cells.map(cell => element(tag, {}, ...[cell].flat())));
    return element("div", {className: "sheet wide"},
        element("table", {}, row("th", headings), ...rows.map(cells => row("td", cells))));
}
