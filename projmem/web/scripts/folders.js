// The project's folders as a tree, with the number of memories about each. Those with none are shown too.

function folderTree() {
  const cited = grouped(current, foldersOf);
  const count = (folder) => cited.get(folder)?.length ?? 0;
  const parentOf = (folder) => folder.slice(0, Math.max(0, folder.lastIndexOf("/")));
  const children = grouped(new Set([...cited.keys(), ...trackedFolders]), (folder) => [parentOf(folder)]);
  if (!children.has("")) return el("p.muted", null, "No memory cites a file.");
  const most = Math.max(1, ...children.get("").map(count));

  function folderRow(folder) {
    const name = folder === "." ? "top-level files" : `${folder.split("/").at(-1)}/`;
    const inside = el("div.inside", { hidden: "hidden" });
    function toggle({ currentTarget: button }) {
      if (!inside.firstChild) inside.append(level(folder));
      inside.hidden = !inside.hidden;
      button.setAttribute("aria-expanded", !inside.hidden);
    }
    const opener = {
      type: "button",
      "aria-expanded": "false",
      "aria-label": `Folders in ${folder}`,
      onclick: toggle,
    };
    return [
      el(
        "div.folder",
        null,
        children.has(folder) ? el("button.twisty", opener) : el("span"),
        count(folder) ? el("a.path", { href: hrefFor({ folder }) }, name) : el("span.path.muted", null, name),
        el("span.meter", null, el("span", { style: { width: percent(count(folder) / most) } })),
        el("span.amount", null, count(folder) ? number(count(folder)) : "none"),
      ),
      inside,
    ];
  }
  function level(parent) {
    const folders = children.get(parent).sort((a, b) => count(b) - count(a) || compareText(a, b));
    return pagedList(folders, folderRow, 12).node;
  }
  const unplaced = current.filter((memory) => !memory.files.length).length;
  return el(
    "figure.folders",
    null,
    level(""),
    unplaced > 0 && el("figcaption", null, `${memoriesCounted(unplaced)} with no file`),
  );
}
