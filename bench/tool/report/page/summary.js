/* The tables, and the warnings above them. */
/* global report, element, table, fillSection, colour, counted, rounded, size */
/* exported showSummary, showNodes, showScope */
"use strict";

function small(text, className = "") {
    return element("small", {className}, text);
}

function metricCell(group, metric) {
    const [mean, change, verdict] = group.metrics[report.metrics.indexOf(metric)];
    const why = group.saturated && metric.name.startsWith("latency") ? "saturated" : "too few samples";
    if (!mean) return group.runs ? small(why) : "";
    const [value, low, high] = mean, differs = verdict === "lower" || verdict === "higher";
    const amount = differs && change ? `${rounded(Math.abs(change[0]))}% ` : "";
    return [rounded(value), high === null ? null : small(`${rounded(low)} to ${rounded(high)}`),
        verdict && small(amount + verdict, differs ? verdict : "")];
}

function rowOf(group, metrics) {
    const {baseline, failures} = group;
    const swatch = element("span", {className: "swatch"});
    swatch.style.background = colour(group.series);
    return [
        [group.heap, small(`${rounded(group.heap_bytes / 2 ** 20)} MiB`)],
        [swatch, group.series, group.barrier_shape ? small(`${group.barrier_shape} barriers`) : null,
            baseline && group.runs ? small(`against ${baseline.series}, n = ${baseline.runs}`) : null],
        [String(group.runs),
            ...Object.entries(failures).map(([how, {count}]) => small(`${count} ${how}`, "failed")),
            ...["saturated", "disturbed"].map(how =>
                group[how] ? small(`${group[how]} ${how}`, "failed") : null),
            group.events_dropped ? small("events dropped", "failed") : null],
        ...metrics.map(metric => metricCell(group, metric)),
    ];
}

function showSummary(groups) {
    const left = groups.some(group => group.open_loop) ?
        /_s$|p50|^pauses|^within|pause_p99/ : /^latency|^pauses|p50|^within|rate/;
    const metrics = report.metrics.filter(metric => !left.test(metric.name));
    fillSection("summary", element("h2", {}, groups[0].experiment),
        table(["heap", "collector", "runs", ...metrics.map(({title, unit}) => `${title} (${unit})`)],
            groups.map(group => rowOf(group, metrics))),
        element("p", {}, "Means over the completed runs, with their 95% confidence intervals. A loss is " +
            "a time that a thread spent in pauses and stalls without a break. A difference whose own " +
            "interval includes zero is within the noise."));
}

function showNodes(groups) {
    const columns = report.node_metrics;
    const cell = (mean, i) => mean ? (columns[i].is_size ? size : rounded)(mean[0]) : small("not counted");
    const rows = groups.flatMap(group => group.nodes.map(({node, figures}) =>
        [group.heap, group.series, String(node), ...figures.map(cell)]));
    fillSection("nodes", ...rows.length ? [
        element("h2", {}, groups[0].simulated ? "Nodes (simulated)" : "Nodes"),
        table(["heap", "collector", "node", ...columns.map(({title}) => title)], rows),
        element("p", {}, "Means over the completed runs. A copy is within a node only if its " +
            "source, its destination and its worker were all there."),
    ] : []);
}

function warning(title, lines) {
    return lines.length && element("details", {open: lines.length <= 3}, element("summary", {}, title),
        element("ul", {}, ...lines.map(line => element("li", {}, line))));
}

function showScope() {
    const {groups, setups, skipped} = report;
    const name = group => `${group.experiment}, ${group.series}, heap ${group.heap}`;
    const failed = groups.reduce((sum, group) => sum + group.failed, 0);
    document.getElementById("scope").textContent =
        `${counted(report.runs, "run")} of ${counted(groups.length, "configuration")}, ` +
        `reported by lull ${report.version}.`;
    fillSection("warnings",
        warning("Some runs are on a simulated machine; their times say nothing of placement",
            groups.filter(group => group.simulated).map(name)),
        warning(`${counted(failed, "run")} failed; charts leave their configurations out`,
            groups.flatMap(group => Object.entries(group.failures).map(([how, {count, message}]) =>
                `${name(group)}: ${count} ${how}${message ? ` (${message.trim()})` : ""}`))),
        warning("Some runs could not keep their rate, so their latency is left out",
            groups.filter(group => group.saturated).map(name)),
        warning("Other processes or the hypervisor disturbed some runs",
            groups.filter(group => group.disturbed).map(group =>
                `${name(group)}: ${counted(group.disturbed, "run")}`)),
        warning("Events were dropped, so pauses and stalls are missing; raise --event-buffer",
            groups.filter(group => group.events_dropped).map(group =>
                `${name(group)}: ${counted(group.events_dropped, "event")}`)),
        warning(`${counted(skipped.length, "file")} skipped`,
            skipped.map(({file, reason}) => `${file}: ${reason}`)));
    const facts = ["host", "cpu", "cores", "topology", "kernel", "governor", "huge_pages"];
    fillSection("setups", element("h2", {}, "Builds and machines"),
        table(["setup", "lull", "build", ...facts.map(fact => fact.replace("_", " "))],
            setups.map(({version, build, machine}, i) =>
                [i + 1, version, build, ...facts.map(fact => machine[fact] || "")].map(String))));
}
