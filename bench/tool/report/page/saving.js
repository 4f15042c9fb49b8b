/* A chart as a file for print, which says by itself what it shows. */
/* global element, draw, svgOf, distinct */
/* exported save */
"use strict";

const PIXELS_PER_INCH = 100, PNG_DOTS_PER_INCH = 400, MOST_NAMED = 4;

function crc32(bytes) {
    let crc = ~0;
    for (const byte of bytes) {
        crc ^= byte;
        for (let bit = 0; bit < 8; bit++) crc = crc >>> 1 ^ 0xedb88320 & -(crc & 1);
    }
    return ~crc >>> 0;
}

/* A canvas records no resolution, so a pHYs chunk is put in after the PNG's header. */
function pngOf(canvas) {
    const HEADER_BYTES = 33, png = atob(canvas.toDataURL().split(",")[1]);
    const chunk = Uint8Array.from("\0\0\0\tpHYs\0\0\0\0\0\0\0\0\x01\0\0\0\0", text => text.charCodeAt(0));
    const fields = new DataView(chunk.buffer), dotsPerMetre = Math.round(PNG_DOTS_PER_INCH / 0.0254);
    fields.setUint32(8, dotsPerMetre);
    fields.setUint32(12, dotsPerMetre);
    fields.setUint32(17, crc32(chunk.subarray(4, 17)));
    return btoa(png.slice(0, HEADER_BYTES) + String.fromCharCode(...chunk) + png.slice(HEADER_BYTES));
}

/* The workload, heaps, series and run, in words. A long list of series is left to the legend. */
function factsOf({datasets}, {workload, heaps = [], series, run}) {
    const names = series ?? distinct(datasets.map(dataset => dataset.series).filter(Boolean));
    return [workload,
        heaps.length > 1 ? `heaps ${heaps[0]} to ${heaps[heaps.length - 1]}` : heaps[0] && `heap ${heaps[0]}`,
        names.length > MOST_NAMED ? `${names.length} series` : names.join(", "), run].filter(Boolean);
}

function linesOf(text, width) {
    const letters = Math.floor(width / 7.5);
    return text.match(new RegExp(`\\S.{0,${letters - 1}}(?=\\s|$)|\\S{${letters}}`, "gs"));
}

/* Each part is cut short by itself, so that a long one cannot push out the others. */
function fileNameOf(parts) {
    const kept = part => part.toLowerCase().replace(/[^\p{L}\p{N}.]+/gu, "-").replace(/^[-.]+|[-.]+$/g, "");
    return parts.map(part => [...kept(part)].slice(0, 56).join("")).join("_");
}

/* Drawn afresh, so that the file does not depend on the window. */
function save(chart, subject, format) {
    const canvas = element("canvas", {}), width = (chart.wide ? 11 : 7) * PIXELS_PER_INCH;
    const topic = subject.topic ?? chart.title, facts = factsOf(chart, subject);
    const copy = draw(canvas, width, chart, {
        devicePixelRatio: format === "png" ? PNG_DOTS_PER_INCH / PIXELS_PER_INCH : 1,
        headings: {
            title: {display: true, text: linesOf(topic, width * 0.8), font: {size: 16}, padding: 6},
            subtitle: {display: true, text: linesOf(facts.join("; "), width), padding: {bottom: 4}}}});
    const href = format === "png" ? `data:image/png;base64,${pngOf(canvas)}`
        : `data:image/svg+xml,${encodeURIComponent(svgOf(copy, PIXELS_PER_INCH))}`;
    copy.destroy();
    element("a", {href, download: `${fileNameOf([topic, ...facts])}.${format}`}).click();
}
