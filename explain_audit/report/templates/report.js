
const menus = [...document.querySelectorAll(".filters select")];
const form = document.querySelector(".filters");
function filter() {
  const chosen = menus.filter(menu => menu.value);
  const fits = each => chosen.every(menu => (each.dataset[menu.name] ?? menu.value) === menu.value);
  const tagged = "[data-s], [data-g], [data-m], [data-v]";
  for (const each of document.querySelectorAll(tagged)) each.hidden = !fits(each);
  for (const box of [...document.querySelectorAll(".box")].reverse()) {
    const inside = [...box.querySelectorAll(tagged)];
    box.hidden = !fits(box) || (inside.length > 0 && inside.every(each => each.hidden));
  }
  document.body.classList.toggle("filtered", chosen.length > 0);
}
function clear() {
  for (const menu of menus) menu.value = "";
  filter();
}
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) clear();
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target.scrollIntoView();
}
form.hidden = false;
form.addEventListener("change", filter);
form.querySelector("button").addEventListener("click", clear);
addEventListener("hashchange", reveal);
addEventListener("beforeprint", clear);
addEventListener("pageshow", () => menus.some(menu => menu.value) && filter());
reveal();
