/* Draws the memory, the gauges and the treemap. Names only ever reach the page as text nodes and attribute values. */
/* global map, KINDS, spanAt, hex, bytes */
/* exported element, percent, drawLegend, drawMemory, drawGauges, drawTreemap */
"use strict";

const FRAME = 0x10000;
const CONVENTIONAL_MEMORY = 640 * 1024;
const GAUGES_SHOWN = 7;
const MOST_TILES = 400;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const percent = (part, whole) => `${100 * part / (whole || 1)}%`;
const largestFirst = (a, b) => b.size - a.size;

function sizesByKind(spans) {
  const sizes = {code: 0, data: 0, bss: 0, stack: 0};
  for (const span of spans) sizes[span.colour] += span.size;
  return Object.entries(sizes).filter(([, size]) => size > 0);
}

function drawLegend(legend) {
  for (const [kind, size] of sizesByKind(map.placedSegments)) {
    legend.append(element("li", kind, KINDS[kind], element("span", "", bytes(size))));
  }
}

/* One stop for Tab, and the arrow keys within, or hundreds of tiles would stand between the fields. */
function rove(box) {
  const buttons = [...box.querySelectorAll("button")];
  buttons.forEach((button, i) => { button.tabIndex = i ? -1 : 0; });
  box.onkeydown = (event) => {
    const at = buttons.indexOf(event.target);
    const to = {ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1, Home: 0,
      End: buttons.length - 1}[event.key];
    if (!buttons[to]) return;
    event.preventDefault();
    event.target.tabIndex = -1;
    buttons[to].tabIndex = 0;
    buttons[to].focus();
  };
}

function labelledButton(className, thing, width, height, choose) {
  const button = element("button", className);
  button.type = "button";
  button.title = `${thing.name}: ${bytes(thing.size)} bytes`;
  button.setAttribute("aria-label", button.title);
  if (width > 44 && height > 22) button.append(element("b", "", thing.label || thing.name));
  if (width > 44 && height > 40) button.append(element("small", "", bytes(thing.size)));
  button.onclick = () => choose(thing);
  return button;
}

function laidOut(made, span) {
  made.style.left = percent(span.start, map.memory);
  if (span.size) made.style.width = percent(span.size, map.memory);
  return made;
}

function drawLane(overlay, scale, choose) {
  const lane = element("div", overlay ? "lane thin" : "lane");
  if (overlay) lane.append(element("span", "lane-name", `overlay ${overlay}`));
  for (const segment of map.placedSegments.filter((s) => (s.overlay || 0) === overlay)) {
    const width = segment.size * scale;
    const className = `block ${segment.colour}${width > 3 ? " roomy" : ""}`;
    lane.append(laidOut(labelledButton(className, segment, width, overlay ? 26 : 64, choose), segment));
  }
  return lane;
}

function drawMemory(box, choose) {
  const scale = box.clientWidth / (map.memory || 1);
  const groups = element("div", "lane bare");
  const axis = element("div", "lane bare");
  for (const group of map.groups.filter((g) => g.size > 0)) {
    groups.append(laidOut(element("span", "brace", group.name), group));
  }
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(100 / (scale || 1))));
  for (let start = 0; (map.memory - start) * scale > 44; start += step) {
    axis.append(laidOut(element("span", "tick", hex(start, 5)), {start}));
  }
  const lanes = map.overlays.map((overlay) => drawLane(overlay, scale, choose));
  box.replaceChildren(groups.firstChild ? groups : "", ...lanes, axis);
  rove(box);
}

function gauge({name, size, parts, estimated}, limit) {
  const free = limit - size;
  const meter = element("div", "meter");
  for (const [kind, part] of sizesByKind(parts)) {
    meter.appendChild(element("i", kind)).style.width = percent(part, limit);
  }
  const values = {"role": "meter", "aria-label": name, "aria-valuemax": limit, "aria-valuenow": Math.min(size, limit)};
  for (const [key, value] of Object.entries(values)) meter.setAttribute(key, value);
  const room = `${estimated ? "about " : ""}${bytes(Math.abs(free))} ${free < 0 ? "over" : "free"}`;
  return element("div", free < limit / 10 ? "gauge tight" : "gauge",
    element("p", "", element("b", "", name), element("span", "", room)), meter);
}

/* A segment in a group shares the group's 64K, so it has no gauge of its own. */
function drawGauges(box) {
  const members = new Map(map.groups.map((group) => [group.name, []]));
  const frames = [];
  for (const segment of map.placedSegments) {
    if (members.has(segment.group)) members.get(segment.group).push(segment);
    else frames.push({name: segment.name, size: segment.size + segment.start % 16, parts: [segment]});
  }
  for (const group of map.groups) frames.push({...group, parts: members.get(group.name)});
  const gauges = frames.sort(largestFirst).map((frame) => gauge(frame, FRAME));
  const root = map.placedSegments.filter((segment) => !segment.overlay);
  box.append(element("h3", "", "In 640K, before DOS and drivers"),
    gauge({name: "Whole program", size: map.memory, parts: root}, CONVENTIONAL_MEMORY),
    element("h3", "", "In each 64K group and segment"), ...gauges.slice(0, GAUGES_SHOWN));
  if (gauges.length > GAUGES_SHOWN) {
    const list = element("div", "list");
    for (const rest of gauges.slice(GAUGES_SHOWN)) list.append(rest);
    box.append(element("details", "", element("summary", "", `${gauges.length - GAUGES_SHOWN} smaller`), list));
  }
}

/* Modules by their pieces, or else by their publics; a map that names no modules has only segments to show. */
function treemapItems() {
  const modules = new Map();
  const named = map.placedSymbols.filter((s, i, all) => s.module && (i === 0 || all[i - 1].place !== s.place));
  for (const {module: name, place, size} of map.pieces.length ? map.pieces : named) {
    if (!modules.has(name)) modules.set(name, {name, isModule: true, size: 0, parts: []});
    const segment = spanAt(map.placedSegments, place);
    modules.get(name).size += size;
    modules.get(name).parts.push({size, colour: segment ? segment.colour : "data"});
  }
  for (const item of modules.values()) item.label = (/([^\\/(]+)\)$/.exec(item.name) || [])[1];
  const items = modules.size ? [...modules.values()] : map.placedSegments.map((s) => ({...s, parts: [s]}));
  const rest = items.sort(largestFirst).splice(MOST_TILES);
  const others = {name: `${rest.length} others`, isRest: true, parts: rest.flatMap((item) => item.parts),
    size: rest.reduce((sum, item) => sum + item.size, 0)};
  return [...items, others].filter((item) => item.size > 0).sort(largestFirst);
}

/* The squarified layout of Bruls, Huizing and van Wijk: a row grows for as long as that makes its tiles squarer. */
function squarify(items, area, place) {
  const scale = area.width * area.height / items.reduce((sum, item) => sum + item.size, 0);
  for (let first = 0; first < items.length;) {
    const isWide = area.width >= area.height;
    const side = isWide ? area.height : area.width;
    const worst = (sum, last) => Math.max(side * side * items[first].size / (sum * sum * scale),
      sum * sum * scale / (side * side * items[last].size));
    let end = first + 1;
    let sum = items[first].size;
    while (end < items.length && worst(sum + items[end].size, end) <= worst(sum, end - 1)) sum += items[end++].size;
    const depth = sum * scale / side;
    for (let along = 0; first < end; first++) {
      const length = side * items[first].size / sum;
      place(items[first], isWide ? {left: area.left, top: area.top + along, width: depth, height: length}
        : {left: area.left + along, top: area.top, width: length, height: depth});
      along += length;
    }
    area = isWide ? {...area, left: area.left + depth, width: area.width - depth}
      : {...area, top: area.top + depth, height: area.height - depth};
  }
}

function bands(item) {
  let filled = 0;
  return sizesByKind(item.parts).sort((a, b) => b[1] - a[1]).map(([kind, size]) => {
    filled += size;
    return `var(--${kind}) 0 ${percent(filled, item.size)}`;
  }).join();
}

/* Gives true if the tiles are modules. */
function drawTreemap(box, choose) {
  const items = treemapItems();
  box.replaceChildren();
  squarify(items, {left: 0, top: 0, width: box.clientWidth, height: box.clientHeight}, (item, area) => {
    const tile = box.appendChild(labelledButton("tile", item, area.width, area.height, choose));
    for (const [key, value] of Object.entries(area)) tile.style[key] = `${value}px`;
    tile.style.backgroundImage = `linear-gradient(${bands(item)})`;
  });
  rove(box);
  return items.some((item) => item.isModule);
}
