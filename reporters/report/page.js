// Draws the data that content.cc writes. Every name reaches the page as a text node or an attribute, never as markup.

/**
 * @typedef {number | null} Amount In CPUs, bytes or devices. Null is unknown.
 * @typedef {Node | string} Child
 * @typedef {{id: number | null, cpus: string, resources: Record<string, [allocatable: Amount, available: Amount]>}} Zone
 * @typedef {{resources: Record<string, [free: Amount, stranded: Amount]>, largestPod: Amount, kept: Amount,
 *   idle: Amount}} Stranded
 * @typedef {{name: string, source: string | null, writtenAt: string | null, problem: string | null, zones: Zone[],
 *   stranded: Stranded | null, pods: [name: string, cpus: string, idle: Amount][]}} ClusterNode
 * @typedef {{nodes: ClusterNode[], stranded: Stranded,
 *   removals: {pod: string, node: string, frees: Record<string, number>}[]}} Cluster
 * @typedef {[ceiling: Amount, requested: Amount, used: Amount]} Load
 * @typedef {{id: string, parent: string | null, state: string | null, age: string | null, cpu: Load, memory: Load,
 *   keys: string[][], points: number | null}} Quota
 * @typedef {{namespace: string, namespace_uid: string | null} & Record<`${string}_${"hours" | "percent"}`, Amount>} Line
 * @typedef {{severity: string, code: string, subject: string, message: string, nodes: string[],
 *   cure: string | null}} Finding
 * @typedef {{subject: string, headline: string, resource: string, saving: Amount, evidence: string, action: string,
 *   workloads: [subject: string, pods: number, requested: Amount, used: Amount][]}} Advice
 * @typedef {{period: string, cpu: Amount[], memory: Amount[]}} Point The mean use, the peak and the mean requests.
 */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | Amount} value What it is sorted by. If that is text, the filter searches it.
 * @property {(row: Row, isInOrder: boolean) => Child} [draw]
 * @property {boolean} [isNumber]
 */

/**
 * @type {{time: string, namespace: string | null, notes: string[], cluster: Cluster | null, periods: string[],
 *   quotas: Quota[], statement: {as_of: string, rows: Line[], total: Line} | null,
 *   namespacePoints: Record<string, number | null>, points: string[],
 *   findings: Finding[], advice: Advice[], adviceNotes: string[]}}
 */
const data = JSON.parse(byId("data").textContent ?? "");

const ROWS_AT_FIRST = 25;
const MOST_ROWS_IN_PRINT = 1000;
const MOST_NAMED_TILES = 120;
const MEBIBYTE = 2 ** 20;
const collator = new Intl.Collator("en", { numeric: true });
const decimal = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {Element} Made
 * @param {Made} made
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  for (const child of children) made.append(child);
  return made;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function html(tag, attributes = {}, children = []) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function svg(tag, attributes, children = []) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} text */
function paragraph(text, className = "") {
  return html("p", { class: className }, [text]);
}

/**
 * @param {string} text
 * @param {() => void} action
 */
function button(text, action, className = "link") {
  const made = html("button", { type: "button", class: className }, [text]);
  made.addEventListener("click", action);
  return made;
}

/** @param {Amount | undefined} amount */
function readable(amount, resource = "") {
  if (amount === null || amount === undefined) return "-";
  if (resource === "cpu" && amount > 0 && amount < 1) return `${Math.round(amount * 1000)}m`;
  if (resource !== "memory" && !resource.startsWith("hugepages-")) return decimal.format(amount);
  const power = Math.min(Math.floor(Math.log2(Math.max(amount, 1)) / 10), 5);
  return Number((amount / 1024 ** power).toFixed(1)) + ["", "Ki", "Mi", "Gi", "Ti", "Pi"][power];
}

// Tables

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => Amount} value
 * @returns {Column<Row>}
 */
function amounts(title, value, resource = "") {
  return { title, value, draw: (row) => readable(value(row), resource), isNumber: true };
}

/**
 * Unknown values come last in both directions.
 * @param {string | Amount} a
 * @param {string | Amount} b
 * @param {number} direction
 */
function compare(a, b, direction) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return direction * (typeof a === "string" ? collator.compare(a, String(b)) : a - Number(b));
}

/** @type {((isPrinting: boolean) => void)[]} */
const printers = [];

/**
 * It draws only the first rows, so that its cost does not grow with the cluster.
 * @template Row
 * @param {string} label
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
function table(label, columns, rows) {
  /** @type {{column: Column<Row>, direction: number} | null} */
  let order = null;
  let limit = ROWS_AT_FIRST;
  const filter = html("input", { type: "search", "aria-label": `Filter ${label}` });
  const count = html("span", { class: "faint", role: "status" });
  const body = html("tbody");
  const showMore = () => {
    limit *= 8;
    redraw(limit);
  };
  const more = button("Show more", showMore, "");

  /** @param {Column<Row>} column */
  const classOf = (column) => (column.isNumber ? { class: "number" } : { class: "" });

  /** @param {number} most */
  function redraw(most) {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const searched = columns.filter((column) => !column.isNumber);
    const chosen = rows.filter((row) =>
      words.every((word) => searched.some((column) => `${column.value(row) ?? ""}`.toLowerCase().includes(word))),
    );
    if (order) {
      const { column, direction } = order;
      chosen.sort((a, b) => compare(column.value(a), column.value(b), direction));
    }
    const isInOrder = !order && words.length === 0;
    /** @param {Row} row */
    const cellsOf = (row) =>
      columns.map((column) =>
        html("td", classOf(column), [column.draw?.(row, isInOrder) ?? `${column.value(row) ?? "-"}`]),
      );
    body.replaceChildren();
    for (const row of chosen.slice(0, most)) body.append(html("tr", {}, cellsOf(row)));
    const matching = words.length > 0 ? ` that match "${filter.value}"` : "";
    count.textContent = `${readable(body.children.length)} of ${readable(chosen.length)} ${label}${matching}`;
    more.hidden = chosen.length <= most;
  }

  const heads = columns.map((column) => {
    // The third click brings back the first order.
    const sort = () => {
      const first = column.isNumber ? -1 : 1;
      if (order?.column !== column) order = { column, direction: first };
      else order = order.direction === first ? { column, direction: -first } : null;
      for (const other of heads) other.removeAttribute("aria-sort");
      if (order) head.setAttribute("aria-sort", order.direction > 0 ? "ascending" : "descending");
      redraw(limit);
    };
    const head = html("th", { scope: "col", ...classOf(column) }, [button(column.title, sort, "")]);
    return head;
  });
  filter.addEventListener("input", () => redraw(limit));
  redraw(limit);
  const grid = html("table", { "aria-label": label }, [html("thead", {}, [html("tr", {}, heads)]), body]);
  if (rows.length === 0) return paragraph(`There are no ${label}.`, "faint");
  printers.push((isPrinting) => grid.isConnected && redraw(isPrinting ? Math.max(limit, MOST_ROWS_IN_PRINT) : limit));
  const tools = html("div", { class: "tools" }, [html("label", {}, ["Filter ", filter]), count, more]);
  return html("div", {}, [tools, html("div", { class: "scroller" }, [grid])]);
}

/**
 * For a few rows of text.
 * @param {string[]} titles
 * @param {string[][]} rows
 */
function plainTable(titles, rows) {
  /**
   * @param {"th" | "td"} tag
   * @param {string[]} cells
   */
  const rowOf = (tag, cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, [cell])),
    );
  return html("table", {}, [
    html("thead", {}, [rowOf("th", titles)]),
    html(
      "tbody",
      {},
      rows.map((row) => rowOf("td", row)),
    ),
  ]);
}

// History

/**
 * @param {number | null} source An index in data.points.
 * @param {boolean} ofMonths
 * @returns {Point[]} One for each period, of which some can be unknown.
 */
function pointsOf(source, ofMonths) {
  /** @type {Point[]} */
  const points = data.periods.map((period) => ({ period, cpu: [null, null, null], memory: [null, null, null] }));
  for (const point of source === null ? [] : data.points[source].split(";")) {
    const [index, ...figures] = point.split(" ").map((word) => (word === "-" ? null : Number(word)));
    points[index ?? 0].cpu = figures.slice(0, 3).map((each) => each && each / 1000);
    points[index ?? 0].memory = figures.slice(3).map((each) => each && each * MEBIBYTE);
  }
  return points.filter((point) => (point.period.length === "2027-01".length) === ofMonths);
}

/**
 * A gap in the values or between the dates is a gap in the line.
 * @param {Point[]} points
 * @param {(point: Point) => Amount} value
 * @param {{width: number, height: number, top: number}} box
 */
function lineOf(points, value, box) {
  const times = points.map((point) => Date.parse(point.period));
  const length = times[times.length - 1] - times[0] || 1;
  const longestStep = (points[0].period.length === "2027-01".length ? 31 : 1) * 86400e3;
  return points
    .map((point, i) => {
      const amount = value(point);
      if (amount === null) return "";
      const at = `${(((times[i] - times[0]) / length) * box.width).toFixed(1)} ${(box.height * (1 - amount / box.top)).toFixed(1)}`;
      const continues = i > 0 && value(points[i - 1]) !== null && times[i] - times[i - 1] <= longestStep;
      return continues ? `L${at}` : `M${at}h0.1`;
    })
    .join("");
}

/** @param {number | null} source */
function sparkline(source) {
  const points = pointsOf(source, false);
  const means = points.flatMap((point) => point.cpu[0] ?? []);
  if (means.length === 0) return "-";
  const box = { width: 90, height: 16, top: Math.max(...means) || 1 };
  const label = `mean CPU use from ${readable(Math.min(...means), "cpu")} to ${readable(Math.max(...means), "cpu")}`;
  return svg("svg", { class: "spark", width: box.width, height: box.height, role: "img", "aria-label": label }, [
    svg("path", { d: lineOf(points, (point) => point.cpu[0], box) }),
  ]);
}

const SERIES = [
  { name: "mean use", className: "mean" },
  { name: "peak", className: "peak" },
  { name: "mean requests", className: "requested" },
];

/**
 * @param {string} title
 * @param {Point[]} points
 * @param {"cpu" | "memory"} resource
 */
function chart(title, points, resource) {
  const box = {
    width: 370,
    height: 110,
    top: Math.max(...points.flatMap((point) => point[resource].map(Number))) || 1,
  };
  const lines = SERIES.map((each, i) =>
    svg("path", { class: each.className, d: lineOf(points, (point) => point[resource][i], box) }),
  );
  /** @type {(x: number, y: number, anchor: string, text: string) => Element} */
  const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, [text]);
  return html("div", {}, [
    html("h3", {}, [title]),
    svg("svg", { viewBox: `-58 -10 ${box.width + 64} ${box.height + 32}`, role: "img", "aria-label": title }, [
      svg("path", { class: "axis", d: `M0 0V${box.height}H${box.width}` }),
      ...lines,
      label(-6, 4, "end", readable(box.top, resource)),
      label(-6, box.height + 4, "end", "0"),
      label(0, box.height + 18, "start", points[0].period),
      label(box.width, box.height + 18, "end", points[points.length - 1].period),
    ]),
  ]);
}

/**
 * @param {number | null} source An index in data.points.
 * @returns {Child[]}
 */
function historyOf(source) {
  if (source === null) return [paragraph("It has no history yet.", "faint")];
  const key = SERIES.map((each) =>
    html("span", {}, [
      svg("svg", { width: 34, height: 8, "aria-hidden": "true" }, [
        svg("path", { class: each.className, d: "M0 4H30" }),
      ]),
      each.name,
    ]),
  );
  const [days, months] = [pointsOf(source, false), pointsOf(source, true)];
  const charts = [
    { points: days, by: "day" },
    { points: months, by: "month" },
  ]
    .filter((each) => each.points.length > 0)
    .flatMap((each) => [
      chart(`CPU by ${each.by}`, each.points, "cpu"),
      chart(`Memory by ${each.by}`, each.points, "memory"),
    ]);
  const figures = plainTable(
    ["Period", ...["CPU", "Memory"].flatMap((name) => SERIES.map((each) => `${name}, ${each.name}`))],
    [...months, ...days].map((point) => [
      point.period,
      ...point.cpu.map((each) => readable(each, "cpu")),
      ...point.memory.map((each) => readable(each, "memory")),
    ]),
  );
  return [
    html("div", { class: "charts" }, charts),
    html("p", { class: "legend" }, key),
    html("details", {}, [html("summary", {}, ["The figures"]), figures]),
  ];
}

// Details

/**
 * @param {string} title
 * @param {Child[]} children
 */
function openDetail(title, children) {
  byId("detail-title").textContent = title;
  byId("detail-body").replaceChildren(...children);
  /** @type {HTMLDialogElement} */ (byId("detail")).showModal();
}

/**
 * @param {(finding: Finding) => boolean} isOwn
 * @returns {Child[]}
 */
function findingsWhere(isOwn) {
  const own = data.findings.filter(isOwn);
  return own.length === 0 ? [] : [html("h3", {}, ["Findings"]), findingsTable(own)];
}

/** @param {Advice} advice */
function workloadsOf(advice) {
  return advice.workloads.map(([subject, pods, requested, used]) =>
    paragraph(
      `${subject}: ${pods} ${pods === 1 ? "pod" : "pods"}, ${readable(requested, advice.resource)} requested, ` +
        `${used === null ? "use unknown" : `${readable(used, advice.resource)} used now`}`,
      "faint",
    ),
  );
}

/**
 * @param {string} subject
 * @returns {Child[]}
 */
function adviceFor(subject) {
  return data.advice
    .filter((advice) => advice.subject === subject)
    .flatMap((advice) => [
      html("h3", {}, [`It ${advice.headline} (${advice.resource})`]),
      paragraph(`Evidence: ${advice.evidence}. ${advice.action}.`),
      ...workloadsOf(advice),
    ]);
}

/** @param {ClusterNode} node */
function openNode(node) {
  const resources = node.zones.flatMap((zone) =>
    Object.entries(zone.resources).map(([name, [allocatable, available]]) => [
      `${zone.id ?? "unknown"}`,
      name === "cpu" && zone.cpus ? `cpu ${zone.cpus}` : name,
      readable(available, name),
      readable(allocatable, name),
    ]),
  );
  const stranded = Object.entries(node.stranded?.resources ?? {}).map(
    ([name, [free, own]]) => `${readable(own)} of ${readable(free)} free ${name}`,
  );
  /** @type {Column<ClusterNode["pods"][0]>[]} */
  const podColumns = [
    { title: "Pod", value: (pod) => pod[0] },
    { title: "Exclusive CPUs", value: (pod) => pod[1] || null },
    amounts("Idle CPUs", (pod) => pod[2]),
  ];
  openDetail(`Node ${node.name}`, [
    node.problem ? paragraph(`Cannot tell: ${node.problem}.`, "note") : "",
    node.source ? paragraph(`From its ${node.source}${node.writtenAt ? ` of ${node.writtenAt}` : ""}.`, "faint") : "",
    stranded.length > 0 ? paragraph(`Stranded: ${stranded.join("; ")}.`) : "",
    resources.length > 0 ? plainTable(["Zone", "Resource", "Available", "Allocatable"], resources) : "",
    ...(node.pods.length > 0
      ? [html("h3", {}, ["Pods that hold something"]), table("pods", podColumns, node.pods)]
      : []),
    ...findingsWhere((finding) => finding.nodes.includes(node.name)),
  ]);
}

/** @param {Quota} quota */
function openQuota(quota) {
  openDetail(quota.id, [
    quota.parent ? paragraph(`Its parent is ${quota.parent}.`, "faint") : "",
    quota.age ? paragraph(`Its present figures are ${quota.age} old.`, "note") : "",
    quota.keys.length > 0 ? plainTable(["Key", "Capacity", "Charged", "Available"], quota.keys) : "",
    ...historyOf(quota.points),
    ...adviceFor(quota.id),
    ...findingsWhere((finding) => finding.subject === quota.id),
  ]);
}

/** @param {string} name */
function pointsOfNamespace(name) {
  return Object.hasOwn(data.namespacePoints, name) ? data.namespacePoints[name] : null;
}

/** @param {string} name */
function openNamespace(name) {
  openDetail(`Namespace ${name}`, [...historyOf(pointsOfNamespace(name)), ...adviceFor(`Namespace/${name}`)]);
}

// Sections

/**
 * @param {ClusterNode} node
 * @param {string} resource
 */
function strandedOf(node, resource) {
  return node.stranded?.resources[resource]?.[1] ?? null;
}

/**
 * @param {ClusterNode} node
 * @param {string} resource
 * @param {boolean} isNamed
 */
function tileOf(node, resource, isNamed) {
  const zones = node.zones.flatMap((zone) => (zone.resources[resource] ? [zone.resources[resource]] : []));
  const isKnown = node.zones.length > 0 && zones.every((zone) => !zone.includes(null));
  const stranded = strandedOf(node, resource);
  const bars = zones.map(([allocatable, available]) => {
    const taken = allocatable ? 100 - (100 * Number(available)) / allocatable : 100;
    return html("span", { class: "zone", style: `--taken:${taken.toFixed(0)}%` });
  });
  const free = zones
    .map(([all, available]) => `${readable(available, resource)} of ${readable(all, resource)}`)
    .join(", ");
  const known =
    zones.length === 0 ? `no ${resource}` : `${free} available${stranded ? `, ${readable(stranded)} stranded` : ""}`;
  const title = `${node.name}: ${isKnown ? known : "cannot tell"}`;
  const className = `node${isKnown ? "" : " is-unknown"}${stranded ? " is-stranded" : ""}`;
  return html("button", { type: "button", class: className, title, "aria-label": title, tabindex: -1 }, [
    html("span", { class: "bars" }, isKnown ? bars : ["?"]),
    isNamed ? node.name : "",
  ]);
}

/**
 * @param {HTMLElement[]} tiles
 * @param {number} from
 * @param {string} key
 * @returns {HTMLElement | undefined}
 */
function tileAfter(tiles, from, key) {
  const { offsetLeft, offsetTop } = tiles[from];
  /** @type {Record<string, () => HTMLElement | undefined>} */
  const moves = {
    ArrowLeft: () => tiles[from - 1],
    ArrowRight: () => tiles[from + 1],
    ArrowUp: () =>
      tiles
        .slice(0, from)
        .reverse()
        .find((tile) => tile.offsetTop < offsetTop && tile.offsetLeft <= offsetLeft),
    ArrowDown: () =>
      tiles.find((tile) => tile.offsetTop > offsetTop && tile.offsetLeft + tile.offsetWidth > offsetLeft),
    Home: () => tiles[0],
    End: () => tiles[tiles.length - 1],
  };
  return moves[key]?.();
}

/** @param {ClusterNode[]} all */
function drawMap(all) {
  const nodes = [...all].sort((a, b) => collator.compare(a.name, b.name));
  const isNamed = nodes.length <= MOST_NAMED_TILES;
  const names = new Set(["cpu", ...nodes.flatMap((node) => node.zones.flatMap((zone) => Object.keys(zone.resources)))]);
  const choice = html(
    "select",
    {},
    [...names].map((name) => html("option", { value: name }, [name])),
  );
  const map = html("div", { class: isNamed ? "map" : "map is-dense", role: "group", "aria-label": "Nodes" });
  /** @type {HTMLElement[]} */
  let tiles = [];
  /** @param {Event} event */
  const indexOf = (event) => tiles.findIndex((tile) => tile.contains(/** @type {Node} */ (event.target)));
  const redraw = () => {
    tiles = nodes.map((node) => tileOf(node, choice.value, isNamed));
    // The whole map is one stop of the Tab key.
    if (tiles.length > 0) tiles[0].tabIndex = 0;
    map.replaceChildren();
    fill(map, {}, tiles);
  };
  map.addEventListener("click", (event) => indexOf(event) >= 0 && openNode(nodes[indexOf(event)]));
  map.addEventListener("keydown", (event) => {
    const next = tileAfter(tiles, indexOf(event), event.key);
    if (!next) return;
    event.preventDefault();
    for (const tile of tiles) tile.tabIndex = tile === next ? 0 : -1;
    next.focus();
  });
  choice.addEventListener("change", redraw);
  redraw();
  byId("zones").append(html("div", { class: "tools" }, [html("label", {}, ["Show ", choice])]), map);
}

/** @param {Cluster} cluster */
function drawStranded(cluster) {
  /** @type {Column<ClusterNode>[]} */
  const columns = [
    { title: "Node", value: (node) => node.name, draw: (node) => button(node.name, () => openNode(node)) },
    ...Object.keys(cluster.stranded.resources).flatMap((name) => [
      amounts(`Free ${name}`, (/** @type {ClusterNode} */ node) => node.stranded?.resources[name]?.[0] ?? null),
      amounts(`Stranded ${name}`, (/** @type {ClusterNode} */ node) => strandedOf(node, name)),
    ]),
    amounts("Largest pod, CPUs", (node) => node.stranded?.largestPod ?? null),
    amounts("CPUs kept by init containers", (node) => node.stranded?.kept ?? null),
    amounts("Idle pinned CPUs", (node) => node.stranded?.idle ?? null),
    { title: "Cannot tell, because", value: (node) => node.problem ?? "" },
  ];
  byId("stranded").append(table("nodes", columns, cluster.nodes));
  if (cluster.removals.length === 0) return;
  const removals = cluster.removals.map(({ pod, node, frees }) => [
    pod,
    node,
    Object.entries(frees)
      .map(([name, amount]) => `${readable(amount)} ${name}`)
      .join(", "),
  ]);
  byId("stranded").append(
    html("h3", {}, ["Pods in the way"]),
    plainTable(["Moving", "From", "Would unstrand"], removals),
  );
}

function drawAdvice() {
  const quotas = new Map(data.quotas.map((quota) => [quota.id, quota]));
  const ranks = new Map(data.advice.map((advice, i) => [advice, data.advice.length - i]));
  /** @param {Advice} advice */
  const subjectOf = ({ subject }) => {
    const quota = quotas.get(subject);
    if (quota) return button(subject, () => openQuota(quota));
    return subject.startsWith("Namespace/")
      ? button(subject, () => openNamespace(subject.slice("Namespace/".length)))
      : subject;
  };
  /** @type {Column<Advice>[]} */
  const columns = [
    { title: "Subject", value: (advice) => advice.subject, draw: subjectOf },
    { title: "Resource", value: (advice) => advice.resource },
    {
      title: "Frees",
      value: (advice) => (advice.saving === null ? null : (ranks.get(advice) ?? 0)),
      draw: (advice) => readable(advice.saving, advice.resource),
      isNumber: true,
    },
    {
      title: "Why",
      value: (advice) => `${advice.headline} ${advice.evidence} ${advice.workloads.map((each) => each[0]).join(" ")}`,
      draw: (advice) =>
        html("div", {}, [
          html("strong", {}, [`It ${advice.headline}: `]),
          `${advice.evidence}.`,
          ...workloadsOf(advice),
        ]),
    },
    { title: "What to do", value: (advice) => `${advice.action}.` },
  ];
  fill(
    byId("advice"),
    {},
    data.adviceNotes.map((note) => paragraph(note, "faint")),
  );
  if (data.advice.length > 0) byId("advice").append(table("pieces of advice", columns, data.advice));
}

/** @returns {{quota: Quota, depth: number}[]} Each parent before its children. */
function quotaTree() {
  const ids = new Set(data.quotas.map((quota) => quota.id));
  /** @type {Map<string, Quota[]>} */
  const children = new Map([
    ["", []],
    ...data.quotas.map((quota) => /** @type {[string, Quota[]]} */ ([quota.id, []])),
  ]);
  for (const quota of data.quotas) children.get(quota.parent && ids.has(quota.parent) ? quota.parent : "")?.push(quota);
  const rows = [];
  // The other quotas follow the roots, for those whose published parents form a cycle.
  const stack = [...(children.get("") ?? []), ...data.quotas].reverse().map((quota) => ({ quota, depth: 0 }));
  for (let row = stack.pop(); row; row = stack.pop()) {
    if (!ids.delete(row.quota.id)) continue;
    rows.push(row);
    for (const quota of children.get(row.quota.id)?.reverse() ?? []) stack.push({ quota, depth: row.depth + 1 });
  }
  return rows;
}

function drawQuotas() {
  /** @typedef {{quota: Quota, depth: number}} Row */
  /**
   * @param {string} title
   * @param {"cpu" | "memory"} resource
   * @returns {Column<Row>[]}
   */
  const loadColumns = (title, resource) =>
    ["ceiling", "requested", "used"].map((figure, i) =>
      amounts(`${title} ${figure}`, (row) => row.quota[resource][i], resource),
    );
  /** @type {Column<Row>[]} */
  const columns = [
    {
      title: "Quota",
      value: (row) => row.quota.id,
      draw: ({ quota, depth }, isInOrder) =>
        html("div", { class: "branch", style: `--depth:${isInOrder ? Math.min(depth, 12) : 0}` }, [
          isInOrder && depth > 0 ? "\u2514\u00a0" : "",
          button(quota.id, () => openQuota(quota)),
        ]),
    },
    {
      title: "State",
      value: (row) => row.quota.state,
      draw: ({ quota }) =>
        html("span", { class: quota.age || (quota.state && quota.state !== "OK") ? "alarm" : "" }, [
          `${quota.state ?? "-"}${quota.age ? `, ${quota.age} ago` : ""}`,
        ]),
    },
    ...loadColumns("CPU", "cpu"),
    ...loadColumns("Memory", "memory"),
    { title: "History", value: (row) => row.quota.cpu[2], draw: (row) => sparkline(row.quota.points), isNumber: true },
  ];
  byId("quotas").append(table("quotas", columns, quotaTree()));
}

function drawStatement() {
  if (!data.statement) {
    byId("statement").append(paragraph("There is no history of this month.", "faint"));
    return;
  }
  const { total, rows } = data.statement;
  /** @type {Column<Line>[]} */
  const columns = [
    {
      title: "Namespace",
      value: (line) => line.namespace,
      draw: ({ namespace }) =>
        namespace.startsWith("(") ? namespace : button(namespace, () => openNamespace(namespace)),
    },
    amounts("CPU used", (line) => line.cpu_used_hours),
    amounts("CPU requested", (line) => line.cpu_requested_hours),
    amounts("CPU pinned", (line) => line.cpu_pinned_hours),
    amounts("GiB used", (line) => line.memory_used_gib_hours),
    amounts("GiB requested", (line) => line.memory_requested_gib_hours),
    amounts("Devices", (line) => line.device_hours),
    amounts("Measured, %", (line) => line.measured_percent),
    {
      title: "History",
      value: (line) => line.cpu_used_hours,
      draw: (line) => sparkline(pointsOfNamespace(line.namespace)),
      isNumber: true,
    },
  ];
  byId("statement").append(
    paragraph(
      `In hours, up to ${data.statement.as_of}. All pods together used ${readable(total.cpu_used_hours)} of the ` +
        `${readable(total.cpu_requested_hours)} CPU-hours that they requested.`,
    ),
    table("namespaces", columns, rows),
  );
}

/** @param {Finding[]} findings */
function findingsTable(findings) {
  /** @type {Column<Finding>[]} */
  const columns = [
    {
      title: "Severity",
      value: (finding) => finding.severity,
      draw: ({ severity }) => html("span", { class: severity === "error" ? "alarm" : "" }, [severity]),
    },
    { title: "Code", value: (finding) => finding.code },
    { title: "Subject", value: (finding) => finding.subject },
    {
      title: "Nodes",
      value: (finding) => finding.nodes.join(" "),
      draw: ({ nodes }) => nodes.slice(0, 3).join(", ") + (nodes.length > 3 ? ` and ${nodes.length - 3} more` : ""),
    },
    { title: "What is wrong", value: (finding) => finding.message },
    { title: "Cure", value: (finding) => finding.cure },
  ];
  return table("findings", columns, findings);
}

function drawSummary() {
  const cpus = data.cluster?.stranded.resources.cpu;
  /** @type {[string, Amount | undefined][]} */
  const figures = [
    ["Nodes", data.cluster?.nodes.length],
    ["Free CPUs to pin", cpus?.[0]],
    ["Stranded CPUs", cpus?.[1]],
    ["Quotas", data.quotas.length],
    ["Advice", data.advice.length],
    ["Findings", data.findings.length],
  ];
  const tiles = figures.flatMap(([name, amount]) =>
    amount === undefined ? [] : [html("div", {}, [name, html("strong", {}, [readable(amount)])])],
  );
  fill(byId("summary"), {}, [
    html("div", { class: "tiles" }, tiles),
    ...data.notes.map((note) => paragraph(`Note: ${note}.`, "note")),
  ]);
}

document.title = `nodeledger report for ${data.namespace ? `the namespace ${data.namespace}` : "the cluster"}`;
byId("title").textContent = document.title;
byId("time").textContent = `As of ${data.time}. All times are in UTC.`;
drawSummary();
if (data.cluster) {
  drawMap(data.cluster.nodes);
  drawStranded(data.cluster);
} else {
  for (const part of document.querySelectorAll(".of-cluster")) part.remove();
}
drawAdvice();
drawQuotas();
drawStatement();
byId("findings").append(findingsTable(data.findings));
for (const event of ["beforeprint", "afterprint"]) {
  window.addEventListener(event, () => {
    for (const print of printers) print(event === "beforeprint");
  });
}
