/* The map's data, arranged for drawing and for look-up. A place is an overlay number above a linear address. */
/* exported map, KINDS, placeOf, spanAt, lookUp, hex, bytes */
"use strict";

const map = JSON.parse(document.getElementById("data").textContent);
const KINDS = {code: "Code", data: "Data", bss: "Uninitialised", stack: "Stack"};

const placeOf = (overlay, linear) => (overlay || 0) * 0x1000000 + linear;
const hex = (value, digits) => value.toString(16).toUpperCase().padStart(digits, "0");
const bytes = (count) => count.toLocaleString("en-US");

function kindOf({code, class: className}) {
  if (code) return "code";
  if (/STACK/i.test(className)) return "stack";
  return /BSS/i.test(className) ? "bss" : "data";
}

function inOrder(spans) {
  return spans.filter((span) => span.size > 0).sort((a, b) => a.place - b.place);
}

function spanAt(spans, place) {
  let low = 0;
  for (let high = spans.length; low < high;) {
    const middle = (low + high) >> 1;
    if (spans[middle].place <= place) low = middle + 1;
    else high = middle;
  }
  return low > 0 && place < spans[low - 1].place + spans[low - 1].size ? spans[low - 1] : null;
}

for (const list of [map.segments, map.pieces, map.lines]) {
  for (const span of list) span.place = placeOf(span.overlay, span.start);
}
for (const segment of map.segments) segment.colour = kindOf(segment);
map.placedSegments = inOrder(map.segments.filter((segment) => !segment.absolute));
for (const symbol of map.symbols) {
  symbol.place = placeOf(symbol.overlay, symbol.linear);
  symbol.home = symbol.kind === "relocatable" ? spanAt(map.placedSegments, symbol.place) : null;
  symbol.words = [symbol.name, symbol.segment, symbol.module].join("\n").toLowerCase();
}
map.placedSymbols = inOrder(map.symbols);
map.lines = inOrder(map.lines);
map.overlays = [...new Set([0, ...map.placedSegments.map((segment) => segment.overlay || 0)])];

function parseHex(text) {
  const match = /^(?:0x([0-9a-f]{1,8})|([0-9a-f]{1,8})h?)$/i.exec(text.trim());
  return match ? parseInt(match[1] || match[2], 16) : NaN;
}

function describePlace(place, symbol = spanAt(map.placedSymbols, place)) {
  const segment = spanAt(map.placedSegments, place);
  const base = symbol || segment;
  if (!base) return null;
  const piece = spanAt(map.pieces, place);
  const line = spanAt(map.lines, place);
  const offset = place - base.place;
  return {
    name: offset || !symbol ? `${base.name}+0x${hex(offset, 1)}` : base.name,
    details: [segment && segment.name, segment && segment.overlay && `overlay ${segment.overlay}`,
      (symbol && symbol.module) || (piece && piece.module),
      line && (line.file ? `${line.file}:${line.line}` : `line ${line.line}`)].filter(Boolean),
  };
}

function describeSymbol(symbol, load) {
  if (symbol.kind !== "relocatable") return {spots: [{name: symbol.name, details: [symbol.address, symbol.kind]}]};
  const [frame, offset] = symbol.address.split(":");
  const spot = describePlace(symbol.place, symbol);
  spot.details.unshift(`${hex(parseInt(frame, 16) + load, 4)}:${offset}`);
  return {linear: symbol.linear, spots: [spot]};
}

function symbolNamed(name) {
  const folded = name.toLowerCase();
  const spellings = /^\d/.test(name) ? [] : [folded, `_${folded}`, `${folded}_`];
  return spellings.reduce((found, spelling) => found || map.symbols.find((s) => s.name.toLowerCase() === spelling),
    map.symbols.find((symbol) => symbol.name === name));
}

/* Gives {linear, spots} or {fault}, by the rules of `mzinspect where`. */
function lookUp(query, loadText) {
  const load = loadText.trim() ? parseHex(loadText) : 0;
  if (!(load <= 0xFFFF)) return {fault: "The load segment must be hexadecimal, from 0 to FFFF"};
  const symbol = symbolNamed(query);
  if (symbol) return describeSymbol(symbol, load);
  const parts = query.split(":").map(parseHex);
  const linear = (parts.length === 2 ? parts[0] * 16 + parts[1] : parts[0]) - load * 16;
  if (parts.length > 2 || Number.isNaN(linear)) return {fault: "No such symbol or address"};
  if (linear < 0 || linear >= map.memory) return {fault: "Outside the program"};
  const spots = map.overlays.map((overlay) => describePlace(placeOf(overlay, linear))).filter(Boolean);
  return spots.length ? {linear, spots} : {fault: "Between segments"};
}
