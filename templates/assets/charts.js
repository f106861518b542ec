// Draws each chart again with Vega, at its true width, and adds tooltips, zoom and a legend that picks out a line.
// script.js loads this after the first paint. Each chart's own script then calls showChart.
"use strict";

const DAY_MS = 86400000;
const PERIODS = { "30 days": 30, "90 days": 90, "1 year": 365 };

const tooltip = document.querySelector("main").appendChild(element("div", { className: "tooltip", hidden: true }));
addEventListener("scroll", () => (tooltip.hidden = true), { passive: true });

function showTooltip(_handler, event, item, own) {
  // The cell that catches the pointer near a mark is made from that mark, which has the tooltip.
  const value = own && item.isVoronoi ? item.datum.tooltip : own;
  tooltip.hidden = value == null || value === "";
  if (tooltip.hidden) return;
  const named = ([name, each]) => (name === "tip" ? each : `${name}: ${each}`);
  tooltip.textContent = typeof value === "object" ? Object.entries(value).map(named).join("\n") : value;
  tooltip.style.left = "0";
  const rightmost = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
  tooltip.style.left = `${Math.max(8, Math.min(event.clientX - tooltip.offsetWidth / 2, rightmost))}px`;
  tooltip.style.top = `${event.clientY - tooltip.offsetHeight - 16}px`;
}

function toggle(label, onClick) {
  const button = element("button", { type: "button", ariaPressed: "false", onclick: () => onClick(button) });
  button.append(...label);
  return button;
}

function press(buttons, pressed) {
  buttons.forEach((button) => (button.ariaPressed = String(button === pressed)));
}

function addPicking(figure, view) {
  const buttons = [...figure.querySelectorAll("[data-line]")].map((key) =>
    key.appendChild(
      toggle([...key.childNodes], (button) => {
        const isPicked = button.ariaPressed === "true";
        press(buttons, isPicked ? null : button);
        view.signal("picked", isPicked ? -1 : Number(key.dataset.line)).runAsync();
      }),
    ),
  );
}

function addZoom(figure, view) {
  const [first, last] = view.signal("span");
  const show = (span, button) => {
    press(buttons, button);
    view.signal("span", span).runAsync();
  };
  // A period is worth a button only if it leaves out a good part of the history.
  const periods = Object.entries(PERIODS).filter(([, days]) => 1.3 * days * DAY_MS < last - first);
  const all = toggle(["All"], () => show([first, last], all));
  const buttons = [...periods.map(([name, days]) => toggle([name], (button) => show([last - days * DAY_MS, last], button))), all];
  const zoom = element("span", { className: "zoom", role: "group", ariaLabel: "Zoom", title: "Or drag across the chart", hidden: !periods.length });
  zoom.append(...buttons);
  press(buttons, all);
  figure.querySelector("figcaption").append(zoom);
  addEventListener("pointerup", async () => {
    const [from, to] = view.signal("drag_x") ?? [];
    if (!(Math.abs(to - from) > 8)) return;
    const span = [from, to].map((x) => Number(view.scale("x").invert(x))).sort((a, b) => a - b);
    zoom.hidden = false;
    await view.signal("drag_x", [0, 0]).runAsync();
    show(span);
  });
}

async function redraw(box, spec) {
  // Our own kinds of chart leave their axes a fixed margin. A team's chart makes room for its own.
  const isOurs = spec.autosize === "none" || spec.autosize?.type === "none";
  const { left = 0, right = 0, top = 0, bottom = 0 } = isOurs ? spec.padding : {};
  const size = () => ({ width: box.clientWidth - left - right, height: isOurs ? box.clientHeight - top - bottom : spec.height });
  const isFitted = isOurs || spec.autosize?.type?.startsWith("fit");
  const live = element("div", { ariaHidden: "true" });
  // The pages' security policy forbids eval, and the styles that vega-embed would add.
  const options = { mode: "vega", renderer: "svg", ast: true, actions: false, defaultStyle: false, tooltip: showTooltip };
  const { view } = await vegaEmbed(live, isFitted ? { ...spec, ...size() } : spec, options);
  box.replaceChildren(live);
  box.classList.add("is-live");
  box.addEventListener("mouseleave", () => (tooltip.hidden = true));
  if (isFitted) new ResizeObserver(() => view.width(size().width).height(size().height).runAsync()).observe(box);
  if (isOurs && spec.signals.some(({ name }) => name === "span")) {
    addPicking(box.parentElement, view);
    addZoom(box.parentElement, view);
  }
}

function showChart(spec) {
  redraw(document.currentScript.chart, spec);
}

const nearView = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
      nearView.unobserve(target);
      load(target.dataset.root + target.dataset.script, { chart: target });
    }
  },
  { rootMargin: "600px" },
);
document.querySelectorAll(".chart[data-script]").forEach((chart) => nearView.observe(chart));
