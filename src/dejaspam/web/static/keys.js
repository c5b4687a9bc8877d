// The keyboard, the reading pane, and decisions without a reload. Every page works without it.
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const rows = () => all(".held:not([hidden])");
const box = (row) => one("[type=checkbox]", row);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const DECISIONS = { a: "accept", s: "spam", r: "refuse" };

let current = null;
let sending = Promise.resolve(); // Requests go one at a time, so that an undo follows its decision.

async function choose(row, focus = true) {
  if (!row || row === current) return;
  current?.classList.remove("current");
  current = row;
  row.classList.add("current");
  if (focus) row.focus();
  const pane = one("#pane");
  if (getComputedStyle(pane).display === "none") return;
  const reading = one(".reading", parse(await (await fetch(row.dataset.pane)).text()));
  if (row === current) pane.replaceChildren(reading ?? "");
}

function decide(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const gone = form.id === "bulk" ? rows().filter((row) => box(row).checked) : [form.closest(".held")];
  const place = rows().indexOf(current);
  for (const row of gone.filter(Boolean)) [row.hidden, box(row).checked] = [true, false];
  for (const it of all("[data-all]")) it.checked = false;
  if (current?.hidden) choose(rows()[Math.min(place, rows().length - 1)]);
  const copiesLeft = body.get("decision") === "accept" && body.getAll("ids").join("").includes(" ");
  send(form.action, body, copiesLeft);
}

function send(url, body, refresh) {
  const headers = { Accept: "text/html" };
  const turn = (sending = sending.then(async () => {
    const page = await fetch(url, { method: "POST", body, headers }).then((it) => it.text()).then(parse, () => null);
    if (!page || !one("#queue", page)) {
      for (const row of all(".held")) row.hidden = false;
      const why = (page && one("#error", page)?.textContent) ?? "Reload the page, and try again.";
      const notice = Object.assign(document.createElement("p"), { id: "undo", className: "notice" });
      notice.textContent = `That was not saved. ${why}`;
      return one("#notice").replaceChildren(notice);
    }
    for (const id of ["#summary", "#notice"]) one(id).replaceChildren(...one(id, page).childNodes);
    if (turn === sending && (refresh || !rows().length)) {
      const seen = new Set(rows().map((row) => row.dataset.pane));
      one("#queue").replaceWith(one("#queue", page));
      choose(rows().find((row) => !seen.has(row.dataset.pane)) ?? rows()[0]);
    }
  }));
}

function undo() {
  const body = new URLSearchParams(location.search);
  body.set("csrf", one("[name=csrf]").value);
  send(new URL("undo", location), body, true);
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.closest("#queue, #notice")) return;
  event.preventDefault();
  if (form.id === "undo") undo();
  else decide(form, event.submitter);
});

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("select, input:not([type=checkbox])")) return;
  if (key in DECISIONS && !event.repeat) {
    const chosen = rows().some((row) => box(row).checked) ? one("#bulk") : current;
    const form = one("#decide") ?? (chosen?.hidden ? null : chosen);
    if (form) one(`[value=${DECISIONS[key]}]`, form).click();
  } else if (key === "u" && one("#queue")) undo();
  else if (!rows().length) return;
  else if (key === "j" || key === "k") choose(rows()[rows().indexOf(current) + (key === "j" ? 1 : -1)]);
  else if (key === "x") box(current).click();
  else if (key === "*") one("[data-only]").click();
  else if (key === "o" || (key === "Enter" && target === current)) one("a", current).click();
});

addEventListener("change", ({ target }) => {
  if (!("all" in target.dataset)) return;
  for (const row of all(".rows > li:not([hidden])")) {
    if (!target.dataset.only || one(`.badge${target.dataset.only}`, row)) box(row).checked = target.checked;
  }
});

addEventListener("focusin", ({ target }) => choose(target.closest(".held"), false));
if (one("[data-reload]")) setTimeout(() => location.reload(), 3000);
choose(rows()[0], false);
