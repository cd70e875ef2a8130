// One query: its picture, and its table, which sorts, filters and opens.

// In the order in which html.c writes them. The last three may be missing.
const FIELDS = [
  "rank", "id", "title", "taxa", "colour", "bits", "evalue", "score", "queryFrame", "subjectFrame",
  "subjectLength", "queryStart", "queryEnd", "subjectStart", "subjectEnd", "length", "identities",
  "positives", "gaps", "cigar", "subjectLetters", "queryLetters",
];

function readRow(values, index, queryLength) {
  const row = Object.fromEntries(FIELDS.map((name, at) => [name, values[at]]));
  row.index = index;
  row.identity = (100 * row.identities) / row.length;
  row.cover = (100 * (Math.abs(row.queryEnd - row.queryStart) + 1)) / queryLength;
  row.words = `${row.id} ${row.title} ${row.taxa}`.toLowerCase();
  return row;
}

// Only the whole shows as 100.
function percent(value, digits) {
  return `${(value < 100 ? Math.min(value, 100 - 0.1 ** digits) : value).toFixed(digits)}%`;
}

function frames(row) {
  const signed = (frame) => (frame > 0 ? `+${frame}` : `\u2212${-frame}`);
  return [row.queryFrame, row.subjectFrame].filter(Boolean).map(signed).join("/");
}

// A column sorts by `key`, at first in the direction `way`, and shows `show` or else the key.
function chooseColumns(rows, mode) {
  const range = (start, end) => `${grouped(start)}\u2013${grouped(end)}`;
  const hasBits = rows[0].bits !== "NA";
  const score = (row) => [
    element("i", { style: `background: ${row.colour}` }),
    hasBits ? row.bits : row.score,
  ];
  return [
    { name: "#", key: (row) => row.index, show: (row) => row.rank },
    { name: "Subject", kind: "id", key: (row) => row.id, show: (row) => row.button },
    rows.some((row) => row.title) && { name: "Description", kind: "text", key: (row) => row.title },
    rows.some((row) => row.taxa) && { name: "Taxon", kind: "taxon", key: (row) => row.taxa },
    { name: hasBits ? "Bits" : "Score", way: -1, key: (row) => Number(row.bits) || row.score, show: score },
    hasBits && { name: "E-value", key: (row) => Number(row.evalue), show: (row) => row.evalue },
    { name: "Identity", way: -1, key: (row) => row.identity, show: (row) => percent(row.identity, 1) },
    { name: "Cover", way: -1, key: (row) => row.cover, show: (row) => percent(row.cover, row.cover < 1 ? 2 : 0) },
    {
      name: "In query",
      key: (row) => Math.min(row.queryStart, row.queryEnd),
      show: (row) => range(row.queryStart, row.queryEnd),
    },
    {
      name: "In subject",
      key: (row) => Math.min(row.subjectStart, row.subjectEnd),
      show: (row) => range(row.subjectStart, row.subjectEnd),
    },
    mode === "blastn" && { name: "Strand", key: (row) => (row.subjectFrame < 0 ? "minus" : "plus") },
    !["blastp", "blastn"].includes(mode) && { name: "Frame", key: frames },
  ].filter(Boolean);
}

const collator = new Intl.Collator("en", { numeric: true });

class QueryView {
  constructor(section, mode) {
    const data = JSON.parse(section.querySelector("script").textContent);
    this.letters = data.letters;
    this.bases = mode === "blastn";
    this.rows = data.rows.map((values, index) => readRow(values, index, section.dataset.length));
    this.article = document.getElementById("query-view").content.firstElementChild.cloneNode(true);
    this.form = this.article.querySelector("form");
    this.table = this.article.querySelector("table");
    this.describe(section.dataset, mode);
    this.addPicture(section);
    if (this.rows.length === 0) {
      this.form.remove();
      this.table.remove();
      return;
    }
    this.columns = chooseColumns(this.rows, mode);
    this.columns.forEach((column) => this.addHeading(column));
    this.rows.forEach((row) => this.makeRow(row));
    this.form.evalue.parentNode.hidden = this.rows[0].bits === "NA";
    this.listen();
    this.sort(this.columns[0]);
  }

  describe(query, mode) {
    this.article.querySelector("h2").append(query.id, " ", element("span", {}, query.title));
    const about = this.article.querySelector(".about");
    about.textContent = joined(
      counted(query.length, ["blastp", "tblastn"].includes(mode) ? "residue" : "base"),
      counted(query.hits, "hit"),
      query.alignments !== query.hits && counted(query.alignments, "alignment"),
      query.round > 1 && `round ${query.round}`,
      query.taxon && `lowest common ancestor: ${query.taxon}`,
    );
    const notes = [
      "truncated" in query && "The search cut this list by default; --max-hits 0 keeps every hit.",
      query.alignments > this.rows.length &&
        `The page has the best ${grouped(this.rows.length)} alignments, and leaves out ` +
          `${grouped(query.alignments - this.rows.length)}.`,
    ];
    about.after(...notes.filter(Boolean).map((note) => element("p", { className: "note" }, note)));
  }

  // The picture's text was escaped when it was drawn.
  addPicture(section) {
    const parsed = element("template", { innerHTML: section.firstElementChild.textContent });
    const picture = parsed.content.querySelector("svg");
    this.article.querySelector("figure").append(picture);
    for (const bar of picture.querySelectorAll("[data-row]")) {
      const row = this.rows[bar.dataset.row];
      row.bar = bar;
      bar.onclick = () => {
        if (!row.line.isConnected) this.clearFilters();
        this.open(row, true);
        row.button.focus({ preventScroll: true });
        row.line.scrollIntoView({ block: "center" });
      };
    }
  }

  addHeading(column) {
    const button = element("button", { onclick: () => this.sort(column) }, column.name);
    column.heading = element("th", { scope: "col", className: column.kind ?? "" }, button);
    this.table.tHead.rows[0].append(column.heading);
  }

  makeRow(row) {
    row.button = element("button", {}, row.id);
    row.button.setAttribute("aria-expanded", false);
    const cells = this.columns.map(({ kind = "", key, show = key }) =>
      element("td", { className: kind, title: kind && key(row) }, ...[show(row)].flat()),
    );
    row.line = element("tr", { className: "hit" }, ...cells);
    // A drag selects text, and opens nothing.
    row.line.onclick = (event) => {
      if (event.target === row.button || getSelection().isCollapsed) this.open(row, !row.details);
    };
    row.line.onmouseenter = row.button.onfocus = () => row.bar?.classList.add("marked");
    row.line.onmouseleave = row.button.onblur = () => row.bar?.classList.remove("marked");
  }

  listen() {
    this.form.oninput = () => this.list();
    this.form.onsubmit = (event) => event.preventDefault();
    this.form.all.onclick = () => {
      const opens = this.form.all.textContent === "Open all";
      (opens ? this.listed : this.rows).forEach((row) => this.open(row, opens));
      this.form.all.textContent = opens ? "Close all" : "Open all";
    };
    this.form.words.onkeydown = (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      this.listed[0]?.button.focus();
    };
    this.table.tBodies[0].onkeydown = (event) => {
      const buttons = this.listed.map((row) => row.button);
      const next = neighbour(buttons, event.target, event.key);
      if (next) event.preventDefault();
      next?.focus();
    };
  }

  open(row, opens) {
    row.button.setAttribute("aria-expanded", opens);
    row.details?.remove();
    row.details = null;
    if (!opens) return;
    const view = element("div", {}, ...alignmentView(row, this.letters, this.bases));
    const cell = element("td", { colSpan: this.columns.length }, view);
    row.details = element("tr", { className: "details" }, cell);
    row.line.after(row.details);
  }

  sort(column) {
    const way = column === this.sorted ? -this.way : (column.way ?? 1);
    this.sorted?.heading.removeAttribute("aria-sort");
    column.heading.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
    this.sorted = column;
    this.way = way;
    this.list();
  }

  clearFilters() {
    this.form.reset();
    this.list();
  }

  // A field that holds no number is marked, and filters nothing.
  limit(field, otherwise) {
    const number = field.value.trim() ? Number(field.value) : otherwise;
    field.setAttribute("aria-invalid", Number.isNaN(number));
    return Number.isNaN(number) ? otherwise : number;
  }

  list() {
    const words = this.form.words.value.toLowerCase().split(/\s+/);
    const evalue = this.limit(this.form.evalue, Infinity);
    const identity = this.limit(this.form.identity, 0);
    const cover = this.limit(this.form.cover, 0);
    const passes = (row) =>
      words.every((word) => row.words.includes(word)) &&
      !(Number(row.evalue) > evalue) &&
      row.identity >= identity &&
      row.cover >= cover;
    const { key } = this.sorted;
    const compare = typeof key(this.rows[0]) === "string" ? collator.compare : (a, b) => a - b;
    this.listed = this.rows.filter(passes).sort((a, b) => this.way * compare(key(a), key(b)));
    this.rows.forEach((row) => row.bar?.classList.toggle("filtered", !passes(row)));
    const lines = this.listed.flatMap((row) => [row.line, row.details ?? []].flat());
    this.table.tBodies[0].replaceChildren(...lines);
    this.form.querySelector("output").textContent =
      `${grouped(this.listed.length)} of ${grouped(this.rows.length)}`;
  }
}
