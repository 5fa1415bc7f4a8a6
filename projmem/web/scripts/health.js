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

function healthPage() {
  const kinds = grouped(snapshot.tidy, (item) => [item.kind]);
  const chips = filterChips("kind", [
    ["", "all", snapshot.tidy.length],
    ...[...kinds].map(([kind, items]) => [kind, kind, items.length]),
  ]);
  const queue = el("figure.queue");
  function update() {
    chips.update();
    fill(queue, pagedList(kinds.get(chips.chosen()) ?? snapshot.tidy, chore, 20, 8).node);
  }
  const nodes = [
    el("h1", null, "Health"),
    tiles(),
    section(
      "Tidy queue",
      kinds.size ? [kinds.size > 1 && chips.node, queue] : el("p.notice.good", null, "Nothing needs attention."),
    ),
    learningSections(),
    el("div.pair", null, section("Growth", growthChart()), section("Folders", folderTree())),
  ];
  return { nodes, update };
}
