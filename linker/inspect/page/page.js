/* Fills the page and answers its controls: the table of publics, the look-up and the colours. */
/* global map, lookUp, bytes, element, percent, drawLegend, drawMemory, drawGauges, drawTreemap */
"use strict";

const ROWS_AT_A_TIME = 100;
const byId = (id) => document.getElementById(id);
const view = {key: "size", descending: true, scope: null, rows: ROWS_AT_A_TIME};
const largestSymbol = map.symbols.reduce((most, symbol) => Math.max(most, symbol.size), 0);

function showLookUp() {
  const query = byId("address").value.trim();
  const {fault, linear, spots = []} = query ? lookUp(query, byId("load").value) : {};
  byId("found").replaceChildren(fault || "",
    ...spots.map((spot) => element("div", "", element("b", "", spot.name), ` ${spot.details.join(" \u00B7 ")}`)));
  if (byId("needle")) byId("needle").remove();
  if (linear === undefined) return;
  const needle = byId("memory").appendChild(element("div"));
  needle.id = "needle";
  needle.style.left = percent(linear, map.memory);
}

function symbolRow(symbol) {
  const colour = symbol.home ? symbol.home.colour : "";
  const share = element("span", "share");
  const address = element("button", "", symbol.address);
  share.style.width = percent(symbol.size, largestSymbol);
  address.type = "button";
  address.title = "Show in memory";
  address.onclick = () => {
    byId("address").value = symbol.name;
    byId("address").focus();
    showLookUp();
  };
  return element("tr", colour, element("td", "", symbol.name), element("td", "", address),
    element("td", "number", symbol.size === null ? "" : bytes(symbol.size)),
    element("td", "", symbol.size ? share : ""),
    element("td", "dot", symbol.segment === null ? `(${symbol.kind})` : symbol.segment),
    element("td", "", symbol.module || ""));
}

function isInScope(symbol) {
  const scope = view.scope;
  if (!scope) return true;
  return scope.isModule ? symbol.module === scope.name : symbol.home !== null && symbol.home.place === scope.place;
}

function showSymbols() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const chosen = map.symbols.filter((s) => isInScope(s) && words.every((word) => s.words.includes(word)));
  byId("symbols").replaceChildren(...chosen.slice(0, view.rows).map(symbolRow));
  byId("count").textContent = `${bytes(chosen.length)} of ${bytes(map.symbols.length)}`;
  byId("more").hidden = chosen.length <= view.rows;
  byId("scope").hidden = !view.scope;
  byId("scope").textContent = view.scope ? `${view.scope.name} \u00D7` : "";
}

function sortSymbols() {
  const isText = view.key !== "size" && view.key !== "place";
  for (const s of map.symbols) s.key = isText ? (s[view.key] || "").toUpperCase() : s[view.key] || 0;
  const order = view.descending ? "descending" : "ascending";
  map.symbols.sort((a, b) => ((a.key > b.key) - (a.key < b.key)) * (view.descending ? -1 : 1) || a.place - b.place);
  for (const heading of document.querySelectorAll("th")) {
    if (heading.dataset.key === view.key) heading.setAttribute("aria-sort", order);
    else heading.removeAttribute("aria-sort");
  }
  showSymbols();
}

function chooseScope(scope) {
  Object.assign(view, {scope: scope && !scope.isRest ? scope : null, rows: ROWS_AT_A_TIME});
  showSymbols();
  byId(view.scope ? "scope" : "search").focus();
}

function drawCharts() {
  drawMemory(byId("memory"), chooseScope);
  byId("treemap-heading").textContent = drawTreemap(byId("treemap"), chooseScope) ? "By module" : "By segment";
  showLookUp();
}

function setDark(isDark) {
  document.documentElement.classList.toggle("dark", isDark);
  byId("theme").setAttribute("aria-pressed", isDark);
}

function showFacts() {
  const modules = new Set([...map.pieces, ...map.symbols].map((thing) => thing.module).filter(Boolean));
  const facts = {"Bytes of memory": bytes(map.memory), "Segments": bytes(map.segments.length),
    "Modules": modules.size && bytes(modules.size), "Publics": bytes(map.symbols.length), "Entry point": map.entry};
  document.title = `${map.title}: memory report`;
  byId("title").textContent = map.title;
  byId("cut").hidden = !map.cut;
  for (const [name, value] of Object.entries(facts)) {
    if (value) byId("facts").append(element("div", "", element("dt", "", name), element("dd", "", value)));
  }
  for (const note of map.notes) byId("notes").append(element("li", "", `${note[0].toUpperCase()}${note.slice(1)}.`));
  document.querySelector("th[data-key=module] button").hidden = modules.size === 0;
}

function listen() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  setDark(prefersDark.matches);
  prefersDark.onchange = () => setDark(prefersDark.matches);
  byId("theme").onclick = () => setDark(!document.documentElement.classList.contains("dark"));
  byId("look-up").oninput = showLookUp;
  byId("look-up").onsubmit = (event) => event.preventDefault();
  byId("search").oninput = showSymbols;
  byId("scope").onclick = () => chooseScope(null);
  byId("more").onclick = () => {
    view.rows *= 2;
    showSymbols();
  };
  for (const heading of document.querySelectorAll("th")) {
    heading.onclick = () => {
      const key = heading.dataset.key;
      Object.assign(view, {key, descending: key === view.key ? !view.descending : key === "size"});
      sortSymbols();
    };
  }
  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target.tagName === "INPUT") return;
    event.preventDefault();
    byId("search").focus();
  };
}

showFacts();
listen();
drawLegend(byId("legend"));
drawGauges(byId("gauges"));
sortSymbols();
drawCharts();
addEventListener("resize", drawCharts);
byId("address").placeholder = map.entry || "0000:0000";
