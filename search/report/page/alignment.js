// What a row opens to.

const LINE_LENGTH = 80;

// The query's and the subject's letters for each column, with "-" for a gap.
function alignedRows(row, wholeQuery) {
  const letters = [row.queryLetters ?? wholeQuery.slice(row.queryStart - 1), row.subjectLetters];
  return ["D", "I"].map((gap, side) => {
    let at = 0;
    return row.cigar.replace(/(\d+)(\D)/g, (_, count, operation) =>
      operation === gap ? "-".repeat(count) : letters[side].slice(at, (at += Number(count))),
    );
  });
}

// A subject's letter is in lower case where the pair is not positive.
function middleRow(query, subject, bases) {
  return Array.from(query, (letter, at) => {
    if (letter === subject[at].toUpperCase()) return bases ? "|" : letter;
    return letter !== "-" && /[A-Z]/.test(subject[at]) ? "+" : " ";
  }).join("");
}

// Gives a function that numbers one sequence's lines in turn.
function lineMaker(label, start, frame, bases, width) {
  const direction = frame < 0 ? -1 : 1;
  const stride = frame && !bases ? 3 : 1;
  let passed = start - direction;
  return (letters) => {
    const count = letters.replaceAll("-", "").length;
    const first = passed + (count ? direction : 0);
    passed += direction * stride * count;
    return `${label}  ${String(first).padEnd(width)}  ${letters.toUpperCase()}  ${passed}\n`;
  };
}

function alignmentText(row, wholeQuery, bases) {
  const [query, subject] = alignedRows(row, wholeQuery);
  const middle = middleRow(query, subject, bases);
  const ends = [row.queryStart, row.queryEnd, row.subjectStart, row.subjectEnd];
  const width = String(Math.max(...ends)).length;
  const queryLine = lineMaker("Query", row.queryStart, row.queryFrame, bases, width);
  const subjectLine = lineMaker("Sbjct", row.subjectStart, row.subjectFrame, bases, width);
  const blocks = [];
  for (let at = 0; at < row.length; at += LINE_LENGTH) {
    const part = (letters) => letters.slice(at, at + LINE_LENGTH);
    const between = element("span", {}, `${" ".repeat(width + 9)}${part(middle)}\n`);
    blocks.push(element("pre", {}, queryLine(part(query)), between, subjectLine(part(subject))));
  }
  return blocks;
}

function alignmentView(row, wholeQuery, bases) {
  const share = (name, count) => `${name} ${grouped(count)}/${grouped(row.length)}`;
  const figures = joined(
    `Score ${grouped(row.score)}`,
    share("Identities", row.identities),
    !bases && share("Positives", row.positives),
    share("Gaps", row.gaps),
    `Subject length ${grouped(row.subjectLength)}`,
    row.taxa && `Taxon ${row.taxa}`,
  );
  const missing =
    "The page leaves these letters out: it has none past 100 MB, nor for an alignment of more " +
    "than 100,000 columns. --outfmt 0 shows them.";
  return [
    element("p", {}, element("b", {}, row.id), ` ${row.title}`),
    element("p", { className: "about" }, figures),
    ...(row.cigar
      ? alignmentText(row, wholeQuery, bases)
      : [element("p", { className: "note" }, missing)]),
  ];
}
