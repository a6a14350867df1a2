// Turns the Markdown of a reply into DOM nodes. It makes no image, and no link but http and https.

const MAX_NESTING = 8;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
const HEADING = /^(#{1,6}) (.*)/;
const ITEM = /^\s*(?:[-*+]|(\d{1,9})\.) /;
const QUOTE = /^> ?/;
const ROW = /^\|.*\|$/;
const RULE = /^(\| *:?-+:? *)+\|$/;
const SOURCE = /^## (\d+)\. \[((?:[^[\]\\]|\\.)*)\]\((https?:\/\/(?:[^\s()]|\([^\s()]*\))+)\)(?: \((.*)\))?$/;
const ESCAPE = /\\([!-/:-@[-`{-~])/g;
const INLINE = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<!`)(?<ticks>`+)(?<code>[^`\n]+)\k<ticks>/,
    /(?<angle>&lt;)/,
    /(?<gap>\[…\])/,
    /\[(?<label>(?:[^[\]\\\n]|\\.)*)\]\((?<target>https?:\/\/(?:[^\s()]|\([^\s()]*\))+)\)/,
    /(?<=^|\s)(?<address>https?:\/\/[^\s<>"\\]*[^\s<>"\\.,;:!?)])(?=[.,;:!?]?(?:\s|$))/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);

function webLink(label, href) {
  try {
    const { host } = new URL(href);
    return make("a", { href, title: host, target: "_blank", rel: "noreferrer" }, label);
  } catch {
    return label;
  }
}

function inlineNode({ escaped, angle, code, gap, label, target, address }) {
  if (escaped) return escaped;
  if (angle) return "<";
  if (code) return make("code", {}, code);
  if (gap) return make("span", { className: "gap", title: "Text was left out here" }, gap);
  if (address) return webLink(address, address);
  return webLink(label.replace(ESCAPE, "$1").replaceAll("&lt;", "<") || target, target);
}

function inline(text) {
  const nodes = [];
  let position = 0;
  for (const match of text.matchAll(INLINE)) {
    nodes.push(text.slice(position, match.index), inlineNode(match.groups));
    position = match.index + match[0].length;
  }
  return [...nodes, text.slice(position)].filter(Boolean);
}

/** Remove and return the leading lines that pass a test. */
function takeWhile(lines, test) {
  const end = lines.findIndex((line) => !test(line));
  return lines.splice(0, end < 0 ? lines.length : end);
}

function readCode(lines) {
  const fence = lines.shift().match(FENCE)[1];
  const closing = new RegExp(`^\\s*${fence}+\\s*$`);
  const code = takeWhile(lines, (line) => !closing.test(line));
  lines.shift();
  return make("pre", {}, code.join("\n"));
}

/** Read the heading of one of research's sources. Its host is shown, since a page chooses its own title. */
function readSource(lines) {
  const [, number, label, target, about] = lines.shift().match(SOURCE);
  const link = inlineNode({ label, target });
  const facts = [link.host, about?.replace(ESCAPE, "$1")].filter(Boolean).join(" · ");
  return make("h4", { className: "source" }, make("span", {}, number), link, make("small", {}, facts));
}

function readHeading(lines) {
  const [, marks, text] = lines.shift().match(HEADING);
  return make(marks.length === 1 ? "h4" : "h5", {}, ...inline(text));
}

function tableRow(line, tag) {
  const cells = line.slice(1, -1).split(/(?<!\\)\|/);
  const texts = cells.map((cell) => cell.trim().replaceAll("\\|", "|"));
  return make("tr", {}, ...texts.map((text) => make(tag, {}, ...inline(text))));
}

function readTable(lines) {
  const rows = takeWhile(lines, (line) => ROW.test(line));
  const table = make("table");
  if (RULE.test(rows[1] ?? "")) {
    const [header] = rows.splice(0, 2);
    table.append(tableRow(header, "th"));
  }
  table.append(...rows.map((line) => tableRow(line, "td")));
  return make("div", { className: "scrolls" }, table);
}

function readQuote(lines, depth) {
  const quoted = takeWhile(lines, (line) => QUOTE.test(line));
  const inner = quoted.map((line) => line.replace(QUOTE, ""));
  return make("blockquote", {}, ...blocks(inner, depth + 1));
}

function readList(lines, depth) {
  const isNumbered = (line) => Boolean(line.match(ITEM)[1]);
  const numbered = isNumbered(lines[0]);
  const list = make(numbered ? "ol" : "ul");
  while (ITEM.test(lines[0] ?? "") && isNumbered(lines[0]) === numbered) {
    const line = lines.shift();
    const [marker, number] = line.match(ITEM);
    const indent = line.search(/\S/);
    const nested = takeWhile(lines, (next) => !next.trim() || next.search(/\S/) > indent);
    const margin = new RegExp(`^ {0,${marker.length}}`);
    const inner = [line.slice(marker.length), ...nested.map((next) => next.replace(margin, ""))];
    // Passages skip items, so each keeps its own number.
    list.append(make("li", numbered ? { value: number } : {}, ...blocks(inner, depth + 1)));
  }
  return list;
}

const BLOCKS = [
  [FENCE, readCode],
  [SOURCE, readSource],
  [HEADING, readHeading],
  [ROW, readTable],
  [QUOTE, readQuote],
  [ITEM, readList],
];
const readerFor = (line) => BLOCKS.find(([pattern]) => pattern.test(line))?.[1];

function readParagraph(lines) {
  const first = lines.shift();
  const rest = takeWhile(lines, (line) => line.trim() && !readerFor(line));
  return make("p", {}, ...inline([first, ...rest].join("\n")));
}

function blocks(lines, depth) {
  const nodes = [];
  while (lines.length) {
    if (lines[0].trim()) {
      const read = (depth < MAX_NESTING && readerFor(lines[0])) || readParagraph;
      nodes.push(read(lines, depth));
    } else {
      lines.shift();
    }
  }
  return nodes;
}

function renderMarkdown(text) {
  return blocks(text.split(/\r\n|[\n\r\u2028\u2029]/), 0);
}
