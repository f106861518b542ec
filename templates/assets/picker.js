// Lists what differs between two runs or periods. Whether a difference is real is for `evalcard compare` to say.
"use strict";

{
  const FIRST_ROWS = 25;
  const MORE_ROWS = 500;
  const UNSCORED = { error: "errored", skip: "skipped" };

  const [form, outcome, picked] = [".picker", "#outcome", ".picked"].map((each) => document.querySelector(each));
  const sides = [...form.querySelectorAll("fieldset")];
  const { root, suite, ...opening } = form.dataset;
  const loaded = new Map();
  let index;

  const make = (tag, properties, ...children) => {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children.filter(Boolean));
    return node;
  };
  const card = (title, ...children) => make("section", { className: "card" }, make("h2", {}, title), ...children);
  const factsCard = (title, facts) => {
    const items = facts.flatMap(([name, before, after]) => [make("dt", {}, name), make("dd", {}, before, " → ", after)]);
    return items.length ? [card(title, make("dl", { className: "facts" }, ...items))] : [];
  };
  const count = (number) => number.toLocaleString("en");
  const figure = (value) => (Math.abs(value) >= 999.5 ? count(Math.round(value)) : `${Number(value.toPrecision(3))}`);
  const hasChanged = (before, after) => before != null && after != null && before !== after;
  const share = (row) => row?.passed / row?.scored;
  const tally = (row) => (!row ? "not run" : row.scored ? `${row.passed}/${row.scored}` : (UNSCORED[row.status] ?? "scored"));

  // A candidate with no run after it stands for its latest, so such a link never grows old.
  function find(wanted) {
    const [slug, runSlug] = wanted.split("/");
    const candidate = index.candidates.find((each) => each.slug === slug);
    const isWanted = ([each]) => each === (runSlug ?? candidate.latest);
    const period = candidate?.periods.find(isWanted);
    const run = period ?? candidate?.runs.find(isWanted);
    return run && { candidate, runSlug, isPeriod: Boolean(period), key: `${slug}/${run[0]}`, label: `${candidate.name}, ${run[1]}` };
  }

  function load({ key }) {
    return new Promise((resolve, reject) => {
      if (loaded.has(key)) return resolve();
      document.head.append(make("script", { src: `${root}${suite}runs/${key}.js`, onload: resolve, onerror: reject }));
    });
  }

  function kindsOf(old, now, hasPeriod) {
    if (!old || !now) return [old ? "Removed" : "Added"];
    const gain = Math.sign(now.passed * old.scored - old.passed * now.scored);
    // A period has no one status, so only its share of trials passed is compared.
    const [before, after] = [old, now].map((row) => (hasPeriod && row.scored ? "flaky" : row.status));
    return [index.kindOf[`${before} ${after} ${gain}`], hasChanged(old.version, now.version) && "New version"].filter(Boolean);
  }

  // Each text as nodes, with the words outside their longest common subsequence marked.
  function marked(texts) {
    const words = texts.map((text) => text.match(/\s*(?:[\u2e80-\u9fff]|[^\s\p{P}\u2e80-\u9fff]+|\S)/gu) ?? []);
    const [a, b] = words.map((each) => each.map((word) => word.trim()));
    if (!a.length || !b.length) return texts.map((text) => [text]);
    const longest = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
    for (let i = a.length - 1; i >= 0; i--)
      for (let j = b.length - 1; j >= 0; j--)
        longest[i][j] = a[i] === b[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    const nodes = [[], []];
    const mark = (side, word) => {
      if (typeof nodes[side].at(-1) === "object") return nodes[side].at(-1).append(word);
      nodes[side].push(word.match(/^\s*/)[0], make(side ? "ins" : "del", {}, word.trim()));
    };
    for (let i = 0, j = 0; i < a.length || j < b.length; ) {
      if (a[i] === b[j]) [words[0][i++], words[1][j++]].forEach((word, side) => nodes[side].push(word));
      else if (j === b.length || (i < a.length && longest[i + 1][j] >= longest[i][j + 1])) mark(0, words[0][i++]);
      else mark(1, words[1][j++]);
    }
    return nodes;
  }

  function answers(name, runs, isWorse) {
    const rows = runs.map((run) => run.rows.get(name));
    // The better run's best trial, beside the other's worst.
    const trials = rows.map((row, side) => row?.answers?.at(side === Number(isWorse) ? -1 : 1) ?? ["", row?.note]);
    const texts = marked(trials.map(([text]) => text));
    const asked = rows[1]?.answers?.[0] || rows[0]?.answers?.[0];
    const columns = rows.map((row, side) =>
      make(
        "div",
        {},
        make("p", { className: "speaker" }, `${runs[side].label.split(" · ")[0]} · ${tally(row)}`),
        trials[side][0] && make("p", { className: "said" }, ...texts[side]),
        ...trials[side].slice(1).map((note) => note && make("p", { className: "reason" }, note)),
      ),
    );
    const side = rows[1] ? 1 : 0;
    const link = make("a", { href: `${root}${runs[side].candidate.scenarios}${rows[side].slug}.html` }, "The scenario's page");
    const lacking = index.hasText && !rows.every((row) => !row || row.answers) && "Only each candidate's recent answers are here. ";
    const more = make("p", { className: "more" }, lacking, link);
    return make("article", { className: "answers" }, asked && make("p", { className: "asked said" }, asked), ...columns, more);
  }

  function listing(title, entries, runs) {
    const section = card(title);
    const more = make("a", { href: "" });
    let shown = 0;
    const show = (most) => {
      for (const { name, change, isWorse } of entries.slice(shown, (shown += most))) {
        const fold = make("details", {}, make("summary", {}, name, " ", make("small", {}, change)));
        fold.addEventListener("toggle", () => fold.append(answers(name, runs, isWorse)), { once: true });
        more.parentNode.before(fold);
      }
      more.textContent = `And ${count(entries.length - shown)} more`;
      more.parentNode.hidden = shown >= entries.length;
    };
    more.addEventListener("click", (event) => (event.preventDefault(), show(MORE_ROWS)));
    section.append(make("p", { className: "more" }, more));
    show(FIRST_ROWS);
    return section;
  }

  function setup(runs) {
    // A run with no params at all may only predate them.
    const hasParams = runs.every((run) => run.params.length);
    const [old, now] = runs.map((run) => new Map(hasParams ? run.params : []));
    const changes = [
      ...runs[0].settings.map(([name, value], place) => [name, value, runs[1].settings[place][1]]).filter(([, a, b]) => hasChanged(a, b)),
      ...[...new Set([...old.keys(), ...now.keys()])].map((name) => [name, old.get(name), now.get(name)]).filter(([, a, b]) => a !== b),
    ];
    const code = (value) => (value === undefined ? "not set" : make("code", {}, value));
    return factsCard("Settings that differ", changes.map(([name, a, b]) => [name, code(a), code(b)]));
  }

  function* measures(runs) {
    const [old, now] = runs;
    for (const [measure, after] of now.measures) {
      const before = old.measures.get(measure) ?? [];
      const pairs = [...now.rows]
        .filter(([name, row]) => old.rows.has(name) && !hasChanged(old.rows.get(name).version, row.version))
        .map(([name, row]) => ({ name, rows: [old.rows.get(name), row], a: before[old.rows.get(name).place], b: after[row.place] }))
        .filter(({ a, b }) => a != null && b != null);
      const repeats = (value, row) => Math.abs(value - row.passed / row.scored) < 1e-5;
      if (pairs.every(({ a, b, rows }) => a === b || (repeats(a, rows[0]) && repeats(b, rows[1])))) continue;
      const mean = (side) => figure(pairs.reduce((sum, pair) => sum + pair[side], 0) / pairs.length);
      const entries = pairs
        .filter(({ a, b }) => a !== b)
        .sort((x, y) => Math.abs(y.b - y.a) - Math.abs(x.b - x.a))
        .map(({ name, a, b }) => ({ name, change: `${figure(a)} → ${figure(b)}`, isWorse: b < a }));
      yield listing(`${measure}: ${mean("a")} → ${mean("b")}`, entries, runs);
    }
  }

  function figures(runs) {
    const [old, now] = runs.map((run) => new Map(run.figures));
    const written = (own, name) => (own.has(name) ? figure(own.get(name)) : "not recorded");
    const names = [...new Set([...now.keys(), ...old.keys()])];
    return factsCard("Metrics of the whole run", names.map((name) => [name, written(old, name), written(now, name)]));
  }

  function spending(runs) {
    const [old, now] = runs.map((run) => new Map(run.spending));
    const moved = [...now].filter(([name, value]) => hasChanged(old.get(name), value));
    return factsCard("Cost and latency", moved.map(([name, value]) => [name, old.get(name), value]));
  }

  function sharedRates(old, now) {
    const shared = [...now].filter(([name, row]) => row.scored && old.get(name)?.scored && !hasChanged(old.get(name).version, row.version));
    const rate = (rows) => `${figure((100 * shared.reduce((sum, [name]) => sum + share(rows.get(name)), 0)) / shared.length)}%`;
    return shared.length ? ` On the ${count(shared.length)} scenarios that both scored, ${rate(now)} of trials passed, against ${rate(old)}.` : "";
  }

  function draw(runs) {
    const hasPeriod = runs.some((run) => run.isPeriod);
    const [old, now] = runs.map((run) => run.rows);
    const groups = new Map(index.kinds.map((kind) => [kind, []]));
    const isComparable = old.size && now.size;
    for (const name of isComparable ? new Set([...now.keys(), ...old.keys()]) : []) {
      const [a, b] = [old.get(name), now.get(name)];
      const entry = { name, change: `${tally(a)} → ${tally(b)}`, isWorse: !(share(b) > share(a)), size: Math.abs(share(b) - share(a)) || 0 };
      kindsOf(a, b, hasPeriod).forEach((kind) => groups.get(kind).push(entry));
    }
    groups.forEach((entries) => entries.sort((x, y) => y.size - x.size));
    const lists = [...groups].filter(([, entries]) => entries.length).map(([kind, entries]) => listing(`${kind} (${count(entries.length)})`, entries, runs));
    lists.push(...measures(runs));
    const links = runs.map((run) => (run.isPeriod ? run.label : make("a", { href: `${root}${suite}runs/${run.key}.html` }, run.label)));
    const whole = [...figures(runs), ...spending(runs)];
    const remark = !whole.length && (!isComparable ? " One of them names no scenario." : !lists.length && " No result differs.");
    outcome.replaceChildren(links[1], " against ", links[0], `.${remark || (hasPeriod ? sharedRates(old, now) : "")}`);
    const command = `evalcard compare --suite ${index.suite} -- ${runs[0].selector} ${runs[1].selector}`;
    const lead = make("p", { className: "lead" }, "Some results differ between any two runs. This tests them together:");
    picked.replaceChildren(...setup(runs), ...whole, ...lists, ...(lists.length ? [card("Is it more than luck?", lead, make("pre", {}, command))] : []));
  }

  async function follow() {
    const address = location.search;
    const query = new URLSearchParams(address);
    const chosen = sides.map((side, place) => find(query.get(side.name) ?? opening[side.name]));
    sides.forEach(({ name, elements: [candidates, runs] }, place) => {
      const { candidate, runSlug } = chosen[place] ?? find(opening[name]);
      candidates.value = candidate.slug;
      runs.replaceChildren(new Option("Latest scored run", ""), ...[...candidate.periods, ...candidate.runs].map(([slug, label]) => new Option(label, slug)));
      runs.value = runSlug ?? "";
    });
    picked.replaceChildren();
    if (!chosen.every(Boolean)) return outcome.replaceChildren("This link names a run that is not on the site. Choose another.");
    outcome.replaceChildren("Loading…");
    const isLoaded = await Promise.all(chosen.map(load)).then(() => true, () => false);
    if (address !== location.search) return;
    if (isLoaded) draw(chosen.map((each) => ({ ...each, ...loaded.get(each.key) })));
    else outcome.replaceChildren("A run could not be loaded. Reload the page to try again.");
  }

  form.addEventListener("change", ({ target }) => {
    const parts = sides.map(({ name, elements: [candidates, runs] }) => {
      const run = target === candidates ? "" : runs.value;
      return `${name}=${candidates.value}${run && `/${run}`}`;
    });
    history.pushState(null, "", `?${parts.join("&")}`);
    follow();
  });
  addEventListener("popstate", follow);

  window.listRuns = (data) => {
    index = data;
    for (const side of sides) side.elements[0].append(...index.candidates.map(({ name, slug }) => new Option(name, slug)));
    form.hidden = false;
    follow();
  };

  window.addRun = ({ names = [], results, slugs, versions, notes, answers, ...run }) => {
    const rows = names.map((name, place) => {
      const [status, passed, scored] = results[place].split(" ");
      const rest = { slug: slugs?.[place] ?? name, version: versions?.[place], note: notes?.[place], answers: answers?.[place] };
      return [name, { place, status, passed: Number(passed), scored: Number(scored), ...rest }];
    });
    loaded.set(run.key, { ...run, rows: new Map(rows), measures: new Map(run.measures) });
  };
}
