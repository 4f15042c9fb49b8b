/* Chart.js draws on a canvas, and print wants vectors: this writes down its strokes as SVG. */
/* exported svgOf */
"use strict";

function svgElement(tag, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
}

/* Opacity goes apart from the colour, since not every SVG reader knows rgba(). */
function paint(property, style) {
    const parts = /^rgba\((.*), ([^,]*)\)$/.exec(style);
    return parts ? {[property]: `rgb(${parts[1]})`, [`${property}-opacity`]: parts[2]}
        : {[property]: style};
}

function svgOf(chart, pixelsPerInch) {
    const {ctx, width, height} = chart, parents = [];
    const root = svgElement("svg", {width: `${width / pixelsPerInch}in`,
        height: `${height / pixelsPerInch}in`, viewBox: `0 0 ${width} ${height}`});
    let parent = root, path = "", clips = 0;

    const at = (x, y) => {
        const point = ctx.getTransform().transformPoint({x, y});
        return `${point.x.toFixed(2)} ${point.y.toFixed(2)}`;
    };
    const box = (x, y, w, h) => `M${at(x, y)}L${at(x + w, y)} ${at(x + w, y + h)} ${at(x, y + h)}Z`;
    const fill = (d, more) =>
        parent.append(svgElement("path", {d, ...paint("fill", ctx.fillStyle), ...more}));
    const stroke = d => parent.append(svgElement("path", {
        d, fill: "none", ...paint("stroke", ctx.strokeStyle), "stroke-width": ctx.lineWidth,
        "stroke-dasharray": ctx.getLineDash().join(" ") || "none"}));
    const listeners = {
        save: () => parents.push(parent),
        restore: () => parent = parents.pop(),
        beginPath: () => path = "",
        closePath: () => path += path && "Z",
        moveTo: (x, y) => path += `M${at(x, y)}`,
        lineTo: (x, y) => path += `${path ? "L" : "M"}${at(x, y)}`,
        rect: (...sides) => path += box(...sides),
        /* The charts' only arcs are whole circles. */
        arc: (x, y, r) => path += `M${at(x - r, y)}a${r} ${r} 0 1 0 ${2 * r} 0` +
                                  `a${r} ${r} 0 1 0 ${-2 * r} 0`,
        fill: () => fill(path),
        stroke: () => stroke(path),
        fillRect: (...sides) => fill(box(...sides), {"shape-rendering": "crispEdges"}),
        strokeRect: (...sides) => stroke(box(...sides)),
        clip() {
            const id = `clip${clips++}`, inside = svgElement("g", {"clip-path": `url(#${id})`});
            parent.append(svgElement("clipPath", {id}, svgElement("path", {d: path})), inside);
            parent = inside;
        },
        fillText(text, x, y) {
            parent.append(svgElement("text", {
                x, y: y - ctx.measureText(text).alphabeticBaseline, transform: ctx.getTransform(),
                "font-family": Chart.defaults.font.family,
                "font-weight": ctx.font.includes("bold") ? "bold" : "normal",
                "font-size": /[\d.]+px/.exec(ctx.font)[0], ...paint("fill", ctx.fillStyle),
                "text-anchor": {center: "middle", right: "end"}[ctx.textAlign] || "start"}, text));
        },
    };
    for (const [name, listener] of Object.entries(listeners)) {
        const original = ctx[name].bind(ctx);
        ctx[name] = (...values) => {
            listener(...values);
            original(...values);
        };
    }
    chart.draw();
    return new XMLSerializer().serializeToString(root);
}
