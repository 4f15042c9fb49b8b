/* The choices at the top of the page, which the URL keeps, and what each of them shows. */
/* global block, element, distinct, duration, chooseStyles, figures, fillSection, exhibitsOf, heapsOf,
   showScope, showSummary, showNodes, poolOf, worstOf, pauseCharts, stallCharts,
   framesOf, occupancyChart, predictionChart, showRegions */
"use strict";

const report = block("report", 0);
const LISTS = {workload: "experiment", heap: "heap", series: "group", run: "run"};
const shown = {};

/* The overview opens at a heap where as many configurations as possible completed. */
const pointsAt = heap => report.overview.charts.filter(chart => chart.heap === heap)
    .flatMap(chart => chart.series).reduce((sum, {points}) => sum + points.length, 0);
const fullestHeap = heapsOf(report.overview).sort((a, b) => pointsAt(b) - pointsAt(a))[0];

/* Fills a list with [value, label] pairs. Its value is the URL's, if that is among them. */
function offer(key, options, preferred) {
    const select = document.getElementById(LISTS[key]);
    const asked = new URLSearchParams(location.hash.slice(1)).get(key);
    select.replaceChildren(...options.map(([value, label = value]) => new Option(label, value)));
    select.value = options.some(([value]) => value === asked) ? asked : preferred;
    select.parentElement.hidden = !options.length;
    return select.value;
}

function chooseAmong(key, groups, labelOf) {
    const preferred = groups.find(group => group.histories.some(run => run.has_choices)) ||
        groups.find(group => group.runs);
    const value = offer(key, distinct(groups.map(labelOf)).map(label => [label]),
        groups.length ? labelOf(preferred || groups[0]) : "");
    return groups.filter(group => labelOf(group) === value);
}

function chooseRun(runs) {
    const longest = Math.max(...runs.map(run => run.longest_ns));
    const labelOf = run => `repeat ${run.repeat}` + (run.has_map ? ", with map" : "") +
        (longest && run.longest_ns === longest ? `, longest pause (${duration(longest / 1e6)})` : "");
    return runs[offer("run", runs.map((run, i) => [String(i), labelOf(run)]),
        String(Math.max(0, runs.findIndex(run => run.has_map))))];
}

/* A part is drawn again only if its subject has changed, so hidden series stay hidden. */
function showPart(sections, subject, fill) {
    if (shown[sections] === subject) return;
    shown[sections] = subject;
    for (const id of sections) fillSection(id);
    if (subject) fill();
}

function showExperiment(groups) {
    showSummary(groups);
    showNodes(groups);
}

/* Counters come last on the page, since there may be dozens. */
function showExhibits(groups, heap) {
    const all = block("exhibits", groups[0].index);
    fillSection("exhibits", ...exhibitsOf(all, heap, section => section !== "counters"));
    fillSection("counters", ...exhibitsOf(all, heap, section => section === "counters"));
}

function subjectOf({experiment, heap, series}) {
    return {workload: experiment, heaps: [heap], series: [series]};
}

function showDetail(group) {
    const title = element("h2", {}, `${group.series} in detail, with heap ${group.heap}`);
    if (!group.runs) return fillSection("detail", title, element("p", {}, "No run completed."));
    const pauses = poolOf(block("pauses", group.index), "pause");
    const stalls = poolOf(block("stalls", group.index), "stall");
    return fillSection("detail", title, worstOf(pauses), worstOf(stalls),
        ...figures(subjectOf(group), ...pauseCharts(group, pauses), ...stallCharts(group, stalls)));
}

function showRun(group, run) {
    const history = block("history", run.block), frames = framesOf(history);
    const subject = {...subjectOf(group), run: `repeat ${run.repeat}`};
    fillSection("history", element("h2", {}, `${group.series} in ${subject.run}`),
        group.histories.length < group.runs && element("p", {}, "A report on so many files keeps only the " +
            "run with a map and the run with the longest pause. Report on fewer files to see the others."),
        ...figures(subject, occupancyChart(group, history, frames), predictionChart(history, frames)));
    showRegions(subject, history, frames);
}

function show() {
    const experiments = distinct(report.groups.map(group => group.experiment));
    const workload = offer("workload", [["", "all: the overview"], ...experiments.map(name => [name])], "");
    /* The overview shows while the rest of the file, which the other views need, is being read. */
    const isReady = document.readyState !== "loading";
    const groups = report.groups.filter(group => isReady && group.experiment === workload);
    const isAmbiguous = group =>
        groups.some(other => other !== group && other.heap === group.heap && other.series === group.series);
    const ambiguous = new Set(groups.filter(isAmbiguous));
    const peers = chooseAmong("heap", groups,
        group => ambiguous.has(group) ? `${group.heap}, ${group.heap_bytes} bytes` : group.heap);
    const [group] = chooseAmong("series", peers, each => each.series);
    const run = chooseRun(group ? group.histories : []);
    const heaps = heapsOf(report.overview);
    const overviewHeap = !workload && offer("heap", heaps.map(heap => [heap]), fullestHeap);
    showPart(["overview"], !workload && `at ${overviewHeap}`,
        () => fillSection("overview", ...exhibitsOf(report.overview, overviewHeap)));
    showPart(["summary", "nodes"], groups[0], () => showExperiment(groups));
    showPart(["exhibits", "counters"], peers[0], () => showExhibits(groups, peers[0].heap));
    showPart(["detail"], group, () => showDetail(group));
    showPart(["history", "regions"], run, () => showRun(group, run));
}

/* A choice outlasts a change of the choices before it, if it can. */
function choose(key, value) {
    const choices = new URLSearchParams(location.hash.slice(1));
    choices.set(key, value);
    location.hash = choices;
    show();
}

report.groups.forEach((group, index) => Object.assign(group,
    {index, failed: Object.values(group.failures).reduce((sum, {count}) => sum + count, 0)}));
report.groups.flatMap(group => group.histories).forEach((run, index) => run.block = index);
chooseStyles(report.legends);
for (const [key, id] of Object.entries(LISTS)) {
    const select = document.getElementById(id);
    select.onchange = () => choose(key, select.value);
}
/* After Back, a browser may put old values into the lists; pageshow comes later than that. */
for (const event of ["DOMContentLoaded", "hashchange", "pageshow"]) addEventListener(event, show);
showScope();
show();
