// Pages are whole without this script. It adds the stale banner, filtering and sorting, and loads charts.js.
"use strict";

const FILTER_FROM_ROWS = 15;
const SORT_FROM_ROWS = 8;
const MOST_STALE_NAMED = 3;
// In the order in which the filters offer them: a status has a word, a tone and a glyph.
const STATUSES = {
  fail: ["Fail", "fail", "✕"],
  flaky: ["Flaky", "flaky", "~"],
  error: ["Error", "error", "!"],
  missing: ["Missing", "absent", "·"],
  skip: ["Skipped", "skip", "–"],
  measured: ["Scored", "info", "●"],
  pass: ["Pass", "pass", "✓"],
  retired: ["Retired", "skip", "–"],
  absent: ["Not run", "absent", "·"],
};
const TRENDS = ["broken", "degraded", "failing", "flaky", "passing"];
const VERSION = new URL(document.currentScript.src).search;

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function showIfStale(banner) {
  // A theme's own frame may give each deadline a banner to itself.
  const deadlines = banner.dataset.at ? [banner] : [...banner.querySelectorAll("[data-at]")];
  for (const deadline of deadlines) {
    const hours = (Date.now() - Date.parse(deadline.dataset.at)) / 3600000;
    const [count, unit] = hours < 48 ? [Math.max(1, Math.round(hours)), "hour"] : [Math.floor(hours / 24), "day"];
    const age = `${count} ${unit}${count === 1 ? "" : "s"}${deadline === banner ? "" : " old"}`;
    deadline.querySelector(".age").textContent = hours < 0 ? "dated in the future" : age;
    deadline.hidden = hours <= Number(deadline.dataset.hours) && hours > -24;
  }
  const late = deadlines.filter((deadline) => !deadline.hidden);
  banner.hidden = !late.length;
  late.slice(MOST_STALE_NAMED).forEach((deadline) => (deadline.hidden = true));
  banner.querySelector(".others")?.remove();
  if (late.length > MOST_STALE_NAMED) {
    banner.append(element("span", { className: "others", textContent: `${late.length} are stale in all.` }));
  }
  const subjects = late.map((deadline) => deadline.dataset.row);
  for (const link of document.querySelectorAll(".suites-page td.name a")) {
    link.closest("tr").classList.toggle("is-stale", subjects.includes(link.textContent));
  }
}

function wordsOf(text) {
  return text.toLowerCase().split(/\s+/).filter(Boolean);
}

// A status must match whole, or "pass" would find every row whose trend is "Passing".
function matches(words, text, statuses) {
  return words.every((word) => text.includes(word) || statuses.includes(word));
}

function addFilter(table) {
  const rows = [...table.tBodies[0].rows];
  const holder = table.parentElement;
  const input = element("input", { type: "search", placeholder: "Filter" });
  const count = element("output");
  input.setAttribute("aria-label", `Filter: ${holder.getAttribute("aria-label")}`);
  input.addEventListener("input", () => {
    const words = wordsOf(input.value);
    for (const row of rows) {
      const textOf = (cells) => [...row.querySelectorAll(cells)].map((cell) => cell.textContent).join(" ");
      row.hidden = !matches(words, textOf("th, td:not(.status)").toLowerCase(), wordsOf(textOf(".status")));
    }
    count.textContent = words.length ? `${rows.filter((row) => !row.hidden).length} of ${rows.length}` : "";
  });
  const filter = element("div", { className: "filter" });
  filter.append(input, count);
  holder.before(filter);
}

// For a scenario that the page has no room for.
function briefRow(table, { name, href, status, trend, note }) {
  const [word, tone, glyph] = STATUSES[status];
  const row = element("tr");
  for (const { className, textContent: title } of table.tHead.rows[0].cells) {
    const cell = row.appendChild(element("td", { className }));
    if (title === "Trend") cell.textContent = capitalised(trend);
    if (title === "Status") cell.append(element("span", { className: `pill ${tone}`, textContent: `${glyph} ${word}` }));
  }
  row.cells[0].append(element("a", { href, textContent: name }), element("small", { textContent: note }));
  return row;
}

function capitalised(word) {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

function choice(all, options) {
  const select = element("select");
  select.append(new Option(all, ""), ...options.map(([value, text]) => new Option(text, value)));
  return select;
}

function finderControls(scenarios) {
  const held = (key) => new Set(scenarios.map((scenario) => scenario[key]));
  const counts = new Map();
  scenarios.flatMap(({ labels }) => labels).forEach((label) => counts.set(label, (counts.get(label) ?? 0) + 1));
  // A label such as an id would offer a choice for each scenario.
  const labels = [...counts.keys()].filter((label) => counts.size <= 100 || counts.get(label) > 1).sort();
  const [statuses, trends] = [held("status"), held("trend")];
  return {
    q: element("input", { type: "search", placeholder: "Name, label or reason" }),
    label: choice("Any", labels.map((label) => [label, label.replace("=", ": ")])),
    status: choice("Any", Object.keys(STATUSES).filter((key) => statuses.has(key)).map((key) => [key, STATUSES[key][0]])),
    trend: choice("Any", TRENDS.filter((trend) => trends.has(trend)).map((trend) => [trend, capitalised(trend)])),
  };
}

// The filters live in the address, so that reload, Back and a pasted link give the same list.
function addFinder(table, { folder, rows }, root) {
  const body = table.tBodies[0];
  const listed = new Map([...body.rows].map((row) => [row.querySelector("a").getAttribute("href"), row]));
  const scenarios = rows.map(([name, path, status, trend, labels, note]) => {
    const href = root + (path || `${folder}${name}.html`);
    const text = [name, ...labels, note].join(" ").toLowerCase();
    return { name, href, status, trend, labels, note, text, row: listed.get(href), isListed: listed.has(href) };
  });
  const controls = finderControls(scenarios);
  const [finder, count] = [element("div", { className: "finder", role: "search" }), element("output")];
  const title = table.closest(".card").querySelector("h2");
  const unfiltered = title.textContent;
  const show = () => {
    const { q, label, status, trend } = Object.fromEntries(Object.entries(controls).map(([key, { value }]) => [key, value]));
    const words = wordsOf(q);
    const isFiltered = Boolean(words.length || label || status || trend);
    const isWanted = (each) =>
      (!label || each.labels.includes(label)) && (!status || each.status === status) && (!trend || each.trend === trend) &&
      matches(words, each.text, [each.status, each.trend]);
    let found = 0;
    for (const each of scenarios) {
      const isShown = isFiltered ? isWanted(each) : each.isListed;
      if (isShown) each.row ??= body.appendChild(briefRow(table, each));
      if (each.row) each.row.hidden = !isShown;
      found += isShown;
    }
    title.textContent = isFiltered ? (found ? "Scenarios that match" : "No scenario matches") : unfiltered;
    count.textContent = isFiltered ? `${found.toLocaleString("en")} of ${scenarios.length.toLocaleString("en")}` : "";
  };
  const readAddress = () => {
    const wanted = new URLSearchParams(location.search);
    for (const [key, control] of Object.entries(controls)) {
      const value = wanted.get(key) ?? "";
      // An old link may ask for what no scenario has now. It finds nothing, rather than everything.
      if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value, value));
      control.value = value;
      control.parentElement.hidden = control.options?.length === 1;
    }
    show();
  };
  let lastChanged;
  for (const [key, control] of Object.entries(controls)) {
    finder.appendChild(element("label", { textContent: key === "q" ? "Find" : capitalised(key) })).append(control);
    control.addEventListener("input", () => {
      const chosen = Object.entries(controls).map(([name, { value }]) => [name, value]).filter(([, value]) => value);
      const address = Object.assign(new URL(location), { search: new URLSearchParams(chosen) });
      // Back undoes a whole search, not each of its letters.
      history[key === "q" && lastChanged === "q" ? "replaceState" : "pushState"](null, "", address);
      lastChanged = key;
      show();
    });
  }
  finder.append(count);
  table.parentElement.before(finder);
  addEventListener("popstate", () => {
    lastChanged = undefined;
    readAddress();
  });
  readAddress();
}

// A grid's links are one tab stop, and the arrow keys go through them.
function addArrowKeys(grid) {
  const links = [...grid.querySelectorAll("a")];
  links.forEach((link) => (link.tabIndex = -1));
  grid.parentElement.setAttribute("aria-description", "The up and down arrows go through its runs and scenarios.");
  grid.parentElement.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    const shown = links.filter((link) => !link.closest("[hidden]"));
    const place = shown.indexOf(event.target);
    const next = place < 0 ? shown.find((link) => link.closest("tbody")) : shown[place + step];
    if (next) event.preventDefault();
    next?.focus();
  });
}

function sortKey(cell) {
  if (cell.dataset.sort !== undefined) return Number(cell.dataset.sort);
  const text = cell.textContent.trim();
  return cell.classList.contains("number") ? parseFloat(text.replace(/[$,<≈≥\s]/g, "")) : text;
}

function addSorting(table) {
  const headers = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true });
  headers.forEach((header, column) => {
    if (header.classList.contains("strip")) return;
    const button = element("button", { type: "button", textContent: header.textContent });
    header.replaceChildren(button);
    button.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const keyed = [...table.tBodies[0].rows].map((row) => [sortKey(row.cells[column]), row]);
      // Unknown values go last in either direction: they are not zero.
      keyed.sort(([a], [b]) =>
        Number.isNaN(a) || Number.isNaN(b)
          ? Number.isNaN(a) - Number.isNaN(b)
          : sign * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b)),
      );
      keyed.forEach(([, row]) => table.tBodies[0].append(row));
    });
  });
}

function load(src, properties) {
  return new Promise((onload) => document.head.append(element("script", { src, onload, ...properties })));
}

// Vega is many times the size of a page, so it waits until the page has been painted.
function loadCharts({ root, vega }) {
  const loadBoth = () => load(root + vega).then(() => load(`${root}assets/charts.js${VERSION}`));
  new PerformanceObserver((_entries, observer) => {
    observer.disconnect();
    loadBoth();
  }).observe({ type: "paint", buffered: true });
}

const showStaleBanners = () => document.querySelectorAll(".stale").forEach(showIfStale);
showStaleBanners();
// A scorecard left open on a wall screen must notice too.
setInterval(showStaleBanners, 60000);

for (const table of document.querySelectorAll("table.data, table.grid")) {
  const rows = table.tBodies[0].rows.length;
  const data = table.closest(".scenarios-page #scenarios") && document.querySelector("script[data-root]");
  if (data) data.addEventListener("load", () => addFinder(table, scenarioList, data.dataset.root));
  else if (rows >= FILTER_FROM_ROWS || table.closest("#audit-grid")) addFilter(table);
  if (table.matches(".grid")) addArrowKeys(table);
  if (rows >= SORT_FROM_ROWS && table.matches(".data")) addSorting(table);
}

const firstChart = document.querySelector(".chart[data-script]");
if (firstChart) loadCharts(firstChart.dataset);
