
// The page's one script: the filter, and Back. It holds no data, and only reads the page.
const all = (query, root = document) => [...root.querySelectorAll(query)];
const form = document.querySelector(".filters");
const menus = all("select", form);
const TAGGED = "[data-of], [data-sums]";
const VERDICTS = ["disparity", "open", "pass"];
const MOST = { briefs: 5, printedLines: 30, printedCards: 4, printedRows: 14, named: 3 };

const chosen = name => menus.find(menu => menu.name === name)?.value ?? "";
const fits = (name, value = "*") => !chosen(name) || value === "*" || value === chosen(name);
const isShown = element => !element.closest("[hidden]");
const capital = text => text[0].toUpperCase() + text.slice(1);

function concerns(whom) {
  const [slice, group] = whom.split(":");
  return fits("s", slice) && fits("g", group);
}

function isKept(element) {
  const { of = "*:*", sums = "", m, v } = element.dataset;
  return ![...sums].some(chosen) && of.split(" ").some(concerns) && fits("m", m) && fits("v", v);
}

function hideWhatIsLeftOut() {
  for (const each of all(TAGGED)) each.hidden = !isKept(each);
  for (const box of all(".box").reverse()) {
    const inside = all("[data-of]", box);
    box.hidden = !isKept(box) || (inside.length > 0 && inside.every(each => each.hidden));
  }
}

// Only the menus of slices and groups choose a part. The others cannot turn it into a pass.
function verdictOfThePart() {
  const verdicts = form.dataset.verdicts.split(" ").filter(concerns).map(each => each.split(":")[2]);
  return VERDICTS.find(verdict => verdicts.includes(verdict)) ?? "none";
}

function sayWhatIsLeftOut(lines) {
  const kept = [], leftOut = [];
  for (const menu of menus.filter(each => each.value)) {
    const title = menu.getAttribute("aria-label").toLowerCase();
    const others = [...menu.options].filter(each => each.value && !each.selected);
    const named = others.length <= MOST.named ? others.map(each => each.text).join(", ") : others.length;
    kept.push(`${title}: ${menu.selectedOptions[0].text}`);
    leftOut.push(`every other ${title} (${named})`);
  }
  const findings = lines.filter(line => line.matches("[data-finding]"));
  const hidden = findings.filter(line => !isShown(line)).length;
  if (hidden) leftOut.push(`${hidden} of the ${findings.length} findings listed`);
  for (const each of all(".kept")) each.textContent = kept.join("; ");
  for (const each of all(".left-out")) each.textContent = leftOut.join("; ");
}

function copyOf(element) {
  const copy = element.cloneNode(true);
  for (const each of all("details, .aside.row, .more", copy)) each.remove();
  for (const each of [copy, ...all("[id]", copy)]) each.removeAttribute("id");
  return copy;
}

// A line's sentence, and who else is left that it holds for.
function told(line) {
  const alike = all(`li.line[data-clause][data-like="${line.dataset.like}"]`, line.closest(".pattern") ?? line);
  const others = alike.filter(each => each !== line && isShown(each)).map(each => each.querySelector(".who").textContent);
  const whom = others.length <= MOST.named ? `for ${others.join("; ")}` : `in ${others.length} more findings`;
  return others.length ? `${line.dataset.clause} The same holds ${whom}.` : line.dataset.clause;
}

// The first line of each pattern that is left stands for it, and the first finding is the headline.
function rebuildTheFirstScreen(lines) {
  const firsts = new Map();
  for (const line of lines.filter(isShown)) {
    const pattern = line.closest(".pattern") ?? line;
    if (!firsts.has(pattern)) firsts.set(pattern, line);
  }
  for (const [pattern, line] of firsts) pattern.querySelector(".part-title")?.append(capital(told(line)));
  const verdict = verdictOfThePart();
  const leading = [...firsts.values()];
  const findings = leading.filter(line => line.matches("[data-finding]"));
  const ofItsKind = line => line.closest("[data-style]") === findings[0].closest("[data-style]");
  const lead = findings.find(line => line.matches(`.${verdict}`) && ofItsKind(line)) ?? findings[0];
  const briefs = [...new Set([lead, ...leading])].filter(Boolean).slice(0, MOST.briefs);

  const banner = document.querySelector(".headline.of-part");
  const says = lead && verdict !== "pass" ? `${capital(verdict)}: ${told(lead)}` : banner.dataset[verdict];
  banner.className = `headline of-part when-filtered ${verdict}`;
  for (const each of all(".part-answer")) each.textContent = says;

  document.querySelector("#part-lines")?.replaceChildren(...briefs.map(line => {
    const copy = copyOf(line);
    copy.querySelector(".who").textContent = capital(told(line));
    return copy;
  }));
  const cards = briefs.map(line => document.getElementById(line.dataset.card));
  const pair = [...cards, ...all("article.exhibit").filter(isShown)].find(card => card?.querySelector(".pair"));
  document.querySelector("#part-pair")?.replaceChildren(...(pair ? [copyOf(pair.querySelector(".pair"))] : []));
}

// Paper has room for the first of what is left, whether or not the whole report prints it.
function chooseWhatToPrint(lines) {
  for (const each of all(".in-part")) each.classList.remove("in-part");
  const cards = all("article.exhibit").filter(isShown).sort((a, b) => a.dataset.rank - b.dataset.rank);
  const shortFolds = all("details.rows").filter(fold => all("tr[data-row]", fold).filter(isShown).length <= MOST.printedRows);
  const printed = [...lines.filter(isShown).slice(0, MOST.printedLines), ...cards.slice(0, MOST.printedCards)];
  for (const each of [...printed, ...shortFolds]) each.classList.add("in-part");
}

function applyFilter() {
  for (const each of all("#part-lines, #part-pair, .part-title")) each.replaceChildren();
  hideWhatIsLeftOut();
  const isFiltered = menus.some(menu => menu.value);
  document.body.classList.toggle("filtered", isFiltered);
  if (!isFiltered) return;
  const lines = all("li.line[data-clause]");
  sayWhatIsLeftOut(lines);
  chooseWhatToPrint(lines);
  rebuildTheFirstScreen(lines);
}

// The address is "#place?filter", so that Back, a reload and a shared link all keep the filter.
function addressOf(place) {
  const filter = new URLSearchParams(menus.filter(menu => menu.value).map(menu => [menu.name, menu.value]));
  return filter.toString() ? `#${place}?${filter}` : `#${place}`;
}

function rememberThePlace() {
  const open = all("details").flatMap((fold, number) => (fold.open ? [number] : []));
  history.replaceState({ top: scrollY, open }, "");
}

function reveal(target) {
  for (const names of ["mv", "sg"]) {
    if (isShown(target)) break;
    for (const menu of menus) if (names.includes(menu.name)) menu.value = "";
    applyFilter();
    history.replaceState(null, "", addressOf(target.id));
  }
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target.scrollIntoView();
  target.focus({ preventScroll: true });
}

function followTheAddress() {
  const [place, query] = location.hash.slice(1).split("?");
  const filter = new URLSearchParams(query);
  for (const menu of menus) {
    menu.value = filter.get(menu.name) ?? "";
    if (menu.selectedIndex < 0) menu.value = "";
  }
  applyFilter();
  const target = document.getElementById(place);
  if (history.state) {
    const open = new Set(history.state.open);
    all("details").forEach((fold, number) => (fold.open = open.has(number)));
    scrollTo(0, history.state.top);
  } else if (target) {
    reveal(target);
  }
}

function changeTheFilter() {
  rememberThePlace();
  const section = all("section").findLast(each => each.getBoundingClientRect().top < innerHeight / 3);
  history.pushState(null, "", addressOf(section?.id ?? "answer"));
  applyFilter();
  if (section && section.id !== "answer") section.scrollIntoView();
}

form.hidden = menus.length === 0;
form.addEventListener("change", changeTheFilter);
form.querySelector("button").addEventListener("click", () => {
  for (const menu of menus) menu.value = "";
  changeTheFilter();
});
addEventListener("click", event => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const place = link.hash.slice(1);
  rememberThePlace();
  if (location.hash === addressOf(place)) {
    history.pushState(null, "", location.hash);
    reveal(document.getElementById(place));
  } else {
    location.hash = addressOf(place);
  }
});
addEventListener("popstate", followTheAddress);
addEventListener("pagehide", rememberThePlace);
followTheAddress();
