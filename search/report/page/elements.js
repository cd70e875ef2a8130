// Headers reach the page only through element(), which makes text nodes of strings.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const numberFormat = new Intl.NumberFormat("en");

function grouped(number) {
  return numberFormat.format(number);
}

function counted(number, one, several = `${one}s`) {
  return `${grouped(number)} ${Number(number) === 1 ? one : several}`;
}

function joined(...parts) {
  return parts.filter(Boolean).join(" \u00b7 ");
}

// Where an arrow key, Home or End leads among `items`, if anywhere.
function neighbour(items, item, key) {
  const at = items.indexOf(item);
  return items[{ ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: items.length - 1 }[key]];
}
