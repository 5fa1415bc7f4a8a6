// The state of the store: totals, growth, folders and the tidy queue.

function tiles() {
  const having = (...kinds) => current.filter((memory) => kinds.includes(memory.freshness)).length;
  const tile = (count, label, target, tone = "") =>
    el(`a.tile.${count ? tone : ""}`, { href: hrefFor(target) }, el("b", null, number(count)), label);
  return el(
    "div.tiles",
    null,
    tile(current.length, `current, of ${number(memories.length)} in all`, {}),
    tile(having("fresh"), "with fresh code", { freshness: "fresh" }, "good"),
    tile(having("changed"), "with changed code", { freshness: "changed" }, "warn"),
    tile(having("missing"), "with missing code", { freshness: "missing" }, "bad"),
  );
}

function chore({ key, kind, detail, author, command }) {
  return el(
    "div.chore",
    null,
    badge(kind),
    el(
      "div",
      null,
      memoryLink(memoryById.get(key)),
      choreDetail(detail),
      aside(author && `Last author ${author}`),
      command && commandLine(command),
    ),
  );
}

function tidyQueue() {
  if (!snapshot.tidy.length) return el("p.notice.good", null, "Nothing needs attention.");
  const kinds = grouped(snapshot.tidy, (item) => [item.kind]);
  const queue = el("figure.queue");
  const choices = [["all", snapshot.tidy], ...kinds].map(([kind, items]) => {
    function choose({ currentTarget }) {
      for (const choice of choices) choice.setAttribute("aria-pressed", choice === currentTarget);
      fill(queue, pagedList(items, chore, 20).node);
    }
    return el("button.chip", { type: "button", onclick: choose }, `${kind} ${number(items.length)}`);
  });
  choices[0].click();
  return [kinds.size > 1 && el("div.chips", null, choices), queue];
}

function healthPage() {
  return [
    el("h1", null, "Health"),
    tiles(),
    el("div.pair", null, section("Growth", growthChart()), section("Folders", folderTree())),
    section("Tidy queue", tidyQueue()),
  ];
}
