// The list of queries, which grows while the browser reads the page, and the choice among them.

const MOST_PRINTED = 2000; // queries and alignments, for all queries to be printed

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const queries = []; // each has its `section` and its `link`
let current = null;
let lastRead = null;

function describeSearch() {
  const search = byId("data").dataset;
  byId("search").textContent = joined(
    search.mode,
    `${search.database} (${counted(search.sequences, "sequence")})`,
    search.scores,
    search.gaps && `gaps ${search.gaps}`,
    search.evalue && `E \u2264 ${search.evalue}`,
  );
}

function listedQueries() {
  return queries.filter((query) => !query.link.parentNode.hidden);
}

function countQueries() {
  const all = Number(byId("end")?.dataset.queries ?? queries.length);
  const listed = listedQueries().length;
  byId("query-count").textContent =
    (listed < all ? `${grouped(listed)} of ` : "") + counted(all, "query", "queries");
}

function filterQuery({ section, link }) {
  const text = `${section.dataset.id} ${section.dataset.title}`.toLowerCase();
  const words = byId("query-filter").value.toLowerCase().split(/\s+/);
  link.parentNode.hidden = !words.every((word) => text.includes(word));
}

function addQuery(section) {
  const { id, title, hits, colour } = section.dataset;
  const link = element(
    "a",
    { href: `#${queries.length + 1}`, tabIndex: -1, title: `${id} ${title}` },
    element("i", { style: colour ? `background: ${colour}` : "" }),
    element("span", {}, id),
    element("small", {}, counted(hits, "hit")),
  );
  byId("queries").append(element("li", {}, link));
  queries.push({ section, link });
  filterQuery(queries.at(-1));
}

function viewOf(query) {
  return new QueryView(query.section, byId("data").dataset.mode).article;
}

// Tab stops at one link of the list, and the arrow keys reach the others.
function setTabStop() {
  const listed = listedQueries();
  byId("queries").querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  (listed.includes(current) ? current : listed[0])?.link.setAttribute("tabindex", 0);
}

function show(query) {
  if (!query || query === current) return;
  current?.link.removeAttribute("aria-current");
  current = query;
  query.link.setAttribute("aria-current", true);
  query.link.scrollIntoView({ block: "nearest" });
  main.replaceChildren(viewOf(query));
  main.scrollTop = 0;
  setTabStop();
}

function queryOfAddress() {
  return queries[(Number(location.hash.slice(1)) || 1) - 1];
}

function go(query) {
  if (!query) return;
  show(query);
  location.replace(query.link.hash);
}

// While the page loads, its last element may be incomplete.
function readSections(loaded) {
  if (!byId("data")) return;
  if (!lastRead) describeSearch();
  byId("panes").hidden = false;
  let next = lastRead ? lastRead.nextElementSibling : byId("data").firstElementChild;
  for (; next?.nextElementSibling; next = next.nextElementSibling) {
    if (next.matches("section")) addQuery(next);
    else byId("notes").append(next.cloneNode(true));
    lastRead = next;
  }
  if (loaded && !byId("end")) {
    const note = "This file ends early, so queries are missing. Run the search again.";
    byId("notes").append(element("p", { className: "note" }, note));
  }
  countQueries();
  if (!current) show(queryOfAddress() ?? (loaded ? queries[0] : null));
}

function readWhileLoading() {
  if (document.readyState !== "loading") return;
  readSections(false);
  setTimeout(readWhileLoading, current ? 200 : 10);
}

readWhileLoading();
document.addEventListener("DOMContentLoaded", () => readSections(true));
addEventListener("hashchange", () => show(queryOfAddress()));

byId("query-filter").oninput = () => {
  queries.forEach(filterQuery);
  countQueries();
  setTabStop();
};

// From the filter, the arrow leads to the first query.
document.querySelector("nav").onkeydown = (event) => {
  const listed = listedQueries();
  const from = listed.find((query) => query.link === event.target);
  const key = !from && event.key === "Enter" ? "ArrowDown" : event.key;
  const next = (from || key === "ArrowDown") && neighbour(listed, from, key);
  if (!next) return;
  event.preventDefault();
  go(next);
  next.link.focus();
};

document.onkeydown = (event) => {
  if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    event.preventDefault();
    main.querySelector("input")?.focus();
  }
  go(neighbour(listedQueries(), current, { n: "ArrowDown", p: "ArrowUp" }[event.key]));
};

// The query on the screen prints as it is. The others join it, unless they would fill a book.
addEventListener("beforeprint", () => {
  const listed = listedQueries();
  const size = listed.reduce((sum, query) => sum + 1 + Number(query.section.dataset.alignments), 0);
  const forPaper = (made) => (made.classList.add("for-paper"), made);
  if (!listed.some((query) => query !== current)) return;
  if (size > MOST_PRINTED) {
    const note = `This is one of ${counted(queries.length, "query", "queries")}.`;
    main.prepend(forPaper(element("p", { className: "note" }, note)));
    return;
  }
  const at = listed.indexOf(current);
  const views = (some) => some.map((query) => forPaper(viewOf(query)));
  main.prepend(...views(listed.slice(0, Math.max(at, 0))));
  main.append(...views(listed.slice(at + 1)));
});

addEventListener("afterprint", () => {
  main.querySelectorAll(".for-paper").forEach((made) => made.remove());
});
