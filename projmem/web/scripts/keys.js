// Keyboard shortcuts. The dialog in the template lists them.

/** False in a narrow window, which shows either the list or the memory. */
const sideBySide = () => Boolean(byId("finder").offsetParent && byId("memory").offsetParent);

function step(by) {
  if (route.view !== "memories") return;
  const focused = [...listed.pages.list.children].indexOf(document.activeElement.parentElement);
  const listOnly = !sideBySide() && !route.id;
  const index = (listOnly ? focused : listed.matches.indexOf(shownMemory.memory)) + by;
  if (!listed.matches[index]) return;
  while (!rowAt(index)) listed.pages.showMore();
  typingIn = null;
  if (!listOnly) adjust({ id: listed.matches[index].key });
  rowAt(index).focus();
}

function focusSearch() {
  if (route.view !== "memories") go(readRoute(viewHref("memories")));
  else if (!sideBySide()) go({ id: "" });
  byId("query").focus();
  byId("query").select();
}

function backToList() {
  if (route.view !== "memories") return;
  const row = tabStop();
  if (!sideBySide()) adjust({ id: "" });
  row?.focus();
}

function read(memory) {
  if (!memory) return;
  location.hash = memoryHref(memory);
  byId("memory").focus();
}

const ARROWS = { ArrowDown: () => step(1), ArrowUp: () => step(-1) };
const ANYWHERE = {
  "/": focusSearch,
  "?": () => byId("keys").showModal(),
  j: ARROWS.ArrowDown,
  k: ARROWS.ArrowUp,
  Escape: backToList,
  1: () => byId("tab-memories").click(),
  2: () => byId("tab-timeline").click(),
  3: () => byId("tab-health").click(),
};

function shortcutsAt(target) {
  if (target === byId("query"))
    return { ...ARROWS, Enter: () => read(shownMemory.memory), Escape: () => refine({ q: "" }) };
  if (target.matches("input, select, textarea") || byId("keys").open) return {};
  if (!target.matches(".row")) return ANYWHERE;
  const index = [...listed.pages.list.children].indexOf(target.parentElement);
  return { ...ANYWHERE, ...ARROWS, Enter: () => read(listed.matches[index]) };
}

function connectKeys() {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !memories.length) return;
    const action = shortcutsAt(event.target)[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  byId("show-keys").addEventListener("click", ANYWHERE["?"]);
  byId("hide-keys").addEventListener("click", () => byId("keys").close());
}
