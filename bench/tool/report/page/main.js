/* The three choices at the top of the page, and what each of them redraws. */
/* global block, element, distinct, fillSection, showScope, showSummary, showCost,
   showResponsiveness, pauseCharts, stallCharts, framesOf, occupancyChart, showRegions, showNodes */
"use strict";

const report = block("report", 0);

/* Offers the groups under their labels, and shows those of the chosen one. A choice outlasts a
 * change of the choices before it, if it can. */
function offer(id, groups, labelOf, show) {
    const select = document.getElementById(id), earlier = select.value;
    const labels = distinct(groups.map(labelOf));
    const preferred = groups.find(group => group.chooses_regions) || groups.find(group => group.runs);
    select.replaceChildren(...labels.map(label => new Option(label, label)));
    select.value = labels.includes(earlier) ? earlier : labelOf(preferred || groups[0]);
    select.onchange = () => show(groups.filter(group => labelOf(group) === select.value));
    select.onchange();
}

function showDetail([group]) {
    const title = element("h2", {}, `${group.series} in detail, with heap ${group.heap}`);
    if (!group.runs) {
        fillSection("detail", title, element("p", {}, "No run completed."));
        showRegions(group, null, []);
        return;
    }
    const history = block("history", group.index), frames = framesOf(history);
    fillSection("detail", title, ...pauseCharts(group, block("pauses", group.index)),
        occupancyChart(group, history, frames), ...stallCharts(group, block("stalls", group.index)));
    showRegions(group, history, frames);
}

function showHeap(groups) {
    showResponsiveness(groups);
    offer("group", groups, group => group.series, showDetail);
}

function showExperiment(groups) {
    showSummary(groups);
    showNodes(groups);
    showCost(groups);
    const isAmbiguous = group =>
        groups.some(other => other !== group && other.heap === group.heap && other.series === group.series);
    offer("heap", groups,
        group => isAmbiguous(group) ? `${group.heap}, ${group.heap_bytes} bytes` : group.heap, showHeap);
}

const allSeries = distinct(report.groups.map(group => group.series));
report.groups.forEach((group, index) => Object.assign(group, {index,
    style: allSeries.indexOf(group.series),
    failed: Object.values(group.failures).reduce((sum, {count}) => sum + count, 0)}));
showScope();
offer("experiment", report.groups, group => group.experiment, showExperiment);
