// Lists the referrals behind a count. Users' text reaches the page only as text nodes.
//
// A count's query names the fields that its rows have: a value, or a range as [least, most]. Beside these, `marks` is
// the table whose mentions are marked in place of the principal diagnosis, and `keys` are terms of that table.
const STEP = 100;
const LONGEST_PLAIN_STRETCH = 600;
const dialog = document.querySelector("dialog");
const form = dialog.querySelector("form");
const filters = form.elements;
const part = (id) => document.getElementById(id);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const bare = (code) => code.toUpperCase().replaceAll(".", "");
let words, rows, query, found, shown;

function records(columns) {
  const entries = Object.entries(columns);
  return entries[0][1][1].map((_, at) => {
    const record = {};
    for (const [name, [values, places]] of entries) record[name] = values[places[at]];
    return record;
  });
}

// Only on the first click, so that the page opens at once.
function load() {
  const data = JSON.parse(part("data").textContent);
  const [texts, mentions] = [records(data.texts), records(data.mentions)];
  for (const text of texts) text.mentions = [];
  for (const mention of mentions) texts[mention.text_id].mentions.push(mention);
  words = data.words;
  rows = records(data.rows).sort((first, second) => (second.days ?? -1) - (first.days ?? -1));
  for (const row of rows) row.said = texts[row.text_id];
  offer(filters.group, rows.map((row) => row.group ?? words.missing.group));
  offer(filters.procedure, mentions.filter(isPending).map((mention) => mention.term));
}

function offer(select, names) {
  for (const name of [...new Set(names)].sort(new Intl.Collator().compare)) select.add(new Option(name, name));
}

const isPending = (mention) => mention.table === "pending_procedures";
const isDisease = (mention) => mention.table === "diseases" || mention.table === "suspected_diseases";

// "K02, M15-M19" as a test of a code. A range holds every code under its last one.
function codeTest(typed) {
  const ranges = bare(typed).replace(/\s*[-–]\s*/g, "-").split(/[\s,;]+/).filter(Boolean).map((range) => range.split("-"));
  if (!ranges.length) return null;
  const isWithin = (code, [first, last]) => code >= first && code.slice(0, (last || first).length) <= (last || first);
  return (code) => Boolean(code) && (bare(code) === bare(typed.trim()) || ranges.some((range) => isWithin(bare(code), range)));
}

function queryTests() {
  const { marks, keys = [], ...fields } = { previous: false, ...query };
  return [
    ...Object.entries(fields).map(([name, wanted]) => (row) => {
      const value = name in row ? row[name] : row.said[name];
      return Array.isArray(wanted) ? value >= wanted[0] && value <= (wanted[1] ?? Infinity) : value === wanted;
    }),
    ...keys.map((key) => (row) => row.said.mentions.some((mention) => mention.table === marks && mention.key === key)),
  ];
}

// The tests of a row, and those of the mentions that the filters ask for.
function filterTests() {
  const [tests, asked] = [[], []];
  const [group, status, procedure] = ["group", "status", "procedure"].map((name) => filters[name].value);
  const hasCode = codeTest(filters.codes.value);
  if (group) tests.push((row) => (row.group ?? words.missing.group) === group);
  if (status) tests.push(({ said }) => (status === "review" ? said.review : said.status === status));
  if (procedure) {
    const isAsked = (mention) => isPending(mention) && (procedure === "*" || mention.term === procedure);
    tests.push(({ said }) => said.mentions.some(isAsked));
    asked.push(isAsked);
  }
  if (hasCode) {
    const isAsked = (mention) => filters.scope.value && isDisease(mention) && hasCode(mention.code);
    tests.push(({ said }) => hasCode(said.code) || hasCode(said.category) || said.mentions.some(isAsked));
    asked.push(isAsked);
  }
  for (const word of folded(filters.search.value).split(/\s+/).filter(Boolean)) {
    tests.push((row) => {
      row.said.searched ??= folded(`${row.said.text} ${row.said.code ?? ""} ${row.said.term ?? ""}`);
      return row.said.searched.includes(word) || (row.id ?? "").toLowerCase().includes(word);
    });
  }
  return [tests, asked];
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children.filter(Boolean));
  return made;
}

// Offsets count code points, and spans may lie within each other.
function markedText(text, spans) {
  const [letters, pieces] = [Array.from(text), []];
  const plain = (stretch) => {
    const half = LONGEST_PLAIN_STRETCH / 2;
    if (stretch.length <= LONGEST_PLAIN_STRETCH) return [stretch.join("")];
    const rest = element("button", "[…]");
    rest.className = "count";
    rest.addEventListener("click", () => rest.replaceWith(stretch.slice(half, -half).join("")));
    return [stretch.slice(0, half).join(""), rest, stretch.slice(-half).join("")];
  };
  let done = 0;
  for (const { start, end } of spans.sort((first, second) => first.start - second.start || second.end - first.end)) {
    if (end <= done) continue;
    pieces.push(...plain(letters.slice(done, start)), element("mark", letters.slice(Math.max(start, done), end).join("")));
    done = end;
  }
  return [...pieces, ...plain(letters.slice(done))];
}

function line(row, asked) {
  const { said } = row;
  const isCounted = (mention) => mention.table === query.marks && (query.keys?.includes(mention.key) ?? true);
  const spans = said.mentions.filter((mention) => isCounted(mention) || asked.some((isAsked) => isAsked(mention)));
  const small = (...texts) => element("small", texts.filter(Boolean).join(" · "));
  const day = row.date && (document.documentElement.lang === "es" ? row.date.split("-").reverse().join("-") : row.date);
  return element(
    "tr",
    element("td", row.days == null ? "–" : number(row.days)),
    element("td", row.id, small(`${words.columns.row} ${row.row}`, day), small(row.group, row.previous && words.changes.previous)),
    element("td", said.code && element("code", said.code), " ", said.term, small(words.statuses[said.status], said.review && words.measures.review)),
    element("td", ...markedText(said.text, spans.length ? spans : [said])),
  );
}

const number = (value) => value.toLocaleString("en").replaceAll(",", words.thousands_and_decimal_marks[0]);

function search() {
  const [tests, asked] = filterTests();
  tests.unshift(...queryTests());
  [found, shown] = [{ rows: rows.filter((row) => tests.every((test) => test(row))), asked }, 0];
  dialog.querySelector("tbody").replaceChildren();
  showMore(STEP);
}

function showMore(count) {
  const next = found.rows.slice(shown, shown + count);
  dialog.querySelector("tbody").append(...next.map((row) => line(row, found.asked)));
  shown += next.length;
  part("found").textContent = words.found.replace("{shown}", number(shown)).replace("{total}", number(found.rows.length));
  part("more").hidden = shown === found.rows.length;
}

document.addEventListener("click", (event) => {
  const count = event.target.closest("[data-query]");
  if (!count) return;
  if (!rows) load();
  query = JSON.parse(count.dataset.query);
  const names = [count.closest("[data-title]")?.dataset.title, count.closest(".line")?.querySelector(".label").textContent, count.title];
  part("chosen").textContent = [...new Set(names.filter(Boolean))].join(" · ");
  form.reset();
  search();
  dialog.showModal();
  dialog.scrollTop = 0;
});
form.addEventListener("input", search);
form.addEventListener("submit", (event) => event.preventDefault());
part("more").addEventListener("click", () => showMore(5 * STEP));
part("close").addEventListener("click", () => dialog.close());
