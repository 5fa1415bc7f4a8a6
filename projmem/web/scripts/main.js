// Choosing the view and the theme, and starting up.

const SHEETS = { timeline: timelinePage, health: healthPage };
const TAB_COUNTS = { memories: current.length, timeline: facts.length, health: snapshot.tidy.length };
const baseTitle = document.title;

function render() {
  const shown = memories.length || route.view === "timeline" ? route.view : "welcome";
  for (const view of ["memories", "timeline", "health", "welcome"]) byId(view).hidden = view !== shown;
  for (const view of Object.keys(TAB_COUNTS)) {
    byId(`tab-${view}`).setAttribute("aria-current", view === route.view ? "page" : "false");
  }
  if (shown === "memories") {
    renderList();
    renderMemory();
    byId("tab-memories").href = listHref();
  } else if (!byId(shown).firstChild) {
    fill(byId(shown), el("div.column", null, SHEETS[shown]()));
  }
  const open = memoryById.get(route.id);
  document.title = open ? `${clip(open.record.description, 60)} · ${baseTitle}` : baseTitle;
}

function followAddress() {
  route = readRoute();
  render();
  // Move the focus if the followed link is now gone or hidden. After a click in the list it stays there.
  const focused = document.activeElement;
  if (focused.matches(".row, input") && focused.offsetParent) return;
  const target = route.view !== "memories" ? byId(route.view) : route.id ? byId("memory") : tabStop();
  target?.focus({ preventScroll: true });
}

function connectTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  function show() {
    byId("theme").setAttribute("aria-pressed", isDark());
    drawnGraph?.style(graphStyle(drawnGraph.container()));
  }
  function withStorage(use) {
    try {
      return use(localStorage);
    } catch {
      return null; // some browsers give local files no storage
    }
  }
  root.dataset.theme = withStorage((storage) => storage.getItem("projmem-theme")) ?? "";
  byId("theme").addEventListener("click", () => {
    const chosen = isDark() ? "light" : "dark";
    // Choosing the system's theme clears the override, so the page follows the system again.
    root.dataset.theme = (chosen === "dark") === system.matches ? "" : chosen;
    withStorage((storage) => storage.setItem("projmem-theme", root.dataset.theme));
    show();
  });
  system.addEventListener("change", show);
  show();
}

/** Prepares the search text in advance, so that the first keystroke is as fast as later ones. */
function warmSearch(start = 0) {
  memories.slice(start, start + 250).forEach(searchText);
  if (start < memories.length) setTimeout(warmSearch, 0, start + 250);
}

for (const [view, count] of Object.entries(TAB_COUNTS))
  fill(byId(`tab-${view}`).lastElementChild, count > 0 && number(count));
for (const holder of document.querySelectorAll("[data-command]"))
  fill(holder, commandLine(holder.dataset.command));
fill(byId("taken"), "As of ", date(snapshot.taken_at));
byId("private").hidden = !snapshot.private;
connectTheme();
connectList();
connectKeys();
addEventListener("hashchange", followAddress);
render();
setTimeout(warmSearch, 100);
