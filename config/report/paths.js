// Draws the chosen episode. Text from the results only ever goes in as text nodes.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const GOAL_COLOURS = ["#1b2330", "#8a3ffc", "#00a3a3"];
const goalColour = (index) => GOAL_COLOURS[index % GOAL_COLOURS.length];
const succeeded = (stages) => stages.every(([outcome]) => outcome === "success");
const FILTERS = {
  all: () => true,
  cfr: (episode) => episode.cfr,
  failed: (episode) => !episode.runs.every(succeeded),
};

function add(parent, tag, attributes = {}, text = "") {
  const space = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const node = parent.appendChild(document.createElementNS(space, tag));
  for (const name in attributes) node.setAttribute(name, attributes[name]);
  node.textContent = text;
  return node;
}

// In metres, with y turned over as SVG has it.
function decode([floor, ...changes]) {
  const points = [];
  for (let i = 0, x = 0, y = 0; i < changes.length; i += 2) {
    x += changes[i] / data.unitsPerMetre;
    y -= changes[i + 1] / data.unitsPerMetre;
    points.push([x, y]);
  }
  return { floor, points };
}

// One square round all the paths, so that floors and runs line up.
function frame(pieces) {
  const points = pieces.flatMap((piece) => piece.points);
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    return [Math.min(...values), Math.max(...values)];
  });
  const size = 1.25 * Math.max(right - left, bottom - top, 4);
  return { x: (left + right - size) / 2, y: (top + bottom - size) / 2, size };
}

function drawFloor(svg, floor, stages, walks, { x, y, size }) {
  const r = size / 60;
  const pen = (stroke) => ({ stroke, fill: "none", "stroke-width": r / 2.5, "stroke-linejoin": "round" });
  add(svg, "path", { d: `M${x + 2 * r} ${y + size - 2 * r}h1`, ...pen("#566173") });
  add(svg, "text", { x: x + 3 * r + 1, y: y + size - 1.2 * r, "font-size": 2.4 * r, fill: "#566173" }, "1 m");
  walks.forEach((pieces, goal) => pieces.forEach(({ floor: its, points }, index) => {
    if (its !== floor) return;
    const colour = goalColour(goal);
    const [[sx, sy], [ex, ey]] = [points[0], points.at(-1)];
    const ring = (cx, cy) => add(svg, "circle", { cx, cy, r, ...pen(colour), fill: "#fff" });
    add(svg, "polyline", { points: points.join(" "), ...pen(colour), opacity: 0.8 });
    if (index > 0) ring(sx, sy);
    else if (goal === 0) add(svg, "rect", { x: sx - r, y: sy - r, width: 2 * r, height: 2 * r, fill: colour });
    if (index < pieces.length - 1) ring(ex, ey);
    else if (stages[goal][0] === "success") add(svg, "circle", { cx: ex, cy: ey, r: 1.2 * r, fill: colour });
    else {
      const d = `M${ex - r} ${ey - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`;
      add(svg, "path", { d, ...pen("#d7191c"), "stroke-width": r / 1.5 });
    }
  }));
}

function describe(parent, run, goals, stages) {
  const label = add(parent, "span", { class: "run" });
  add(label, "i", { style: `background:${run.colour}` });
  label.append(run.name);
  const list = add(parent, "ol");
  goals.forEach((goal, index) => {
    const item = add(list, "li", { style: `color:${goalColour(index)}` });
    add(item, "b", {}, goal);
    if (index >= stages.length) return add(item, "small", {}, "not attempted");
    const [outcome, steps, walked, shortest] = stages[index];
    item.append(`: ${outcome.replaceAll("_", " ")}`);
    const best = shortest === null ? "no path" : `shortest ${shortest} m`;
    add(item, "small", {}, `${steps} steps, ${walked} m, ${best}`);
  });
}

function show() {
  byId("paths").replaceChildren();
  const episode = data.episodes[byId("episode").value];
  if (!episode) return;
  const walks = episode.runs.map((stages) => stages.map((stage) => stage[4].map(decode)));
  const square = frame(walks.flat(2));
  episode.runs.forEach((stages, run) => {
    const row = add(byId("paths"), "section");
    describe(add(row, "div"), data.runs[run], episode.goals, stages);
    episode.floors.forEach((height, floor) => {
      const figure = add(row, "figure");
      add(figure, "figcaption", {}, `Floor at ${height} m`);
      const viewBox = [square.x, square.y, square.size, square.size].join(" ");
      drawFloor(add(figure, "svg", { viewBox }), floor, stages, walks[run], square);
    });
  });
}

function list() {
  byId("episode").replaceChildren();
  data.episodes.forEach((episode, value) => {
    if (!FILTERS[byId("filter").value](episode)) return;
    const text = `${episode.id}: ${episode.goals.join(", ")} in ${episode.scene}`;
    add(byId("episode"), "option", { value }, episode.cfr ? `${text} (CFR)` : text);
  });
  show();
}

function move(by) {
  const menu = byId("episode");
  menu.selectedIndex = (menu.selectedIndex + by + menu.length) % menu.length;
  show();
}

byId("filter").onchange = list;
byId("episode").onchange = show;
byId("previous").onclick = () => move(-1);
byId("next").onclick = () => move(1);
list();
