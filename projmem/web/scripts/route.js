// The URL contains the whole state, so that Back works and any view can be shared.
// It is #/, #/memory/ID, #/timeline or #/health, followed by ?q=...&type=...

const PARAMETERS = ["q", "type", "label", "status", "freshness", "tag", "folder", "sort"];

function readRoute() {
  const [, page, id = "", query = ""] = location.hash.match(/^#\/(\w*)(?:\/([^?]*))?(?:\?(.*))?$/) ?? [];
  const given = new URLSearchParams(query);
  return {
    view: ["timeline", "health"].includes(page) ? page : "memories",
    id: page === "memory" ? id : "",
    ...Object.fromEntries(PARAMETERS.map((name) => [name, given.get(name) ?? ""])),
  };
}

let route = readRoute();

function hrefFor(target) {
  const page = target.id ? `memory/${target.id}` : (target.view ?? "").replace("memories", "");
  const query = `${new URLSearchParams(PARAMETERS.filter((name) => target[name]).map((name) => [name, target[name]]))}`;
  return `#/${page}${query && `?${query}`}`;
}

/** A link to a memory keeps the current search and filters. */
const memoryHref = (memory) => hrefFor({ ...route, id: memory.key });
const listHref = () => hrefFor({ ...route, view: "memories", id: "" });
const memoryLink = (memory) =>
  el("a", { href: memoryHref(memory) }, inline(clip(memory.record.description, 160)));

/** Change the state without adding to the history, as typing and arrow keys should. */
function adjust(changes) {
  route = { ...route, ...changes };
  render();
  try {
    history.replaceState(null, "", hrefFor(route));
  } catch {
    // Safari limits how often the URL may change. The next change brings it up to date.
  }
}
