"""Score `doubt` on real lessons over real history.

python benchmarks/doubt.py NAME REPOSITORY [--list]

NAME is `overstory`, `mulch` or `entire`, and REPOSITORY is a clone of jayminwest/overstory, jayminwest/mulch
or entireio/cli. The lessons of the first two are imported, which ties each to the code of its date. The third
has no lessons, so the longer comments on its Go functions at an earlier commit stand in for them.

All are verified at the commit in doubt_labels.json. That file says which `changed` memories became wrong and
which still hold. The labels are model-labelled, from the lesson and the diff. Wrong means that something the
lesson says of the present code is no longer so. The same store is then scored in a clone with no history.
`--list` prints the mistakes.
"""

import argparse
import hashlib
import json
import re
import shutil
import tempfile
from pathlib import Path

from grounding import git, text_of, timed

from projmem import Memory, ProjectMemory

LABELS = Path(__file__).with_name("doubt_labels.json")
_COMMENTED_FUNCTION = re.compile(r"((?:^//.*\n)+)func (?:\(\w+ \*?(\w+)\) )?(\w+)\(", re.MULTILINE)
_FEWEST_WORDS = 20


def remember_comments(root: Path) -> None:
    memory = ProjectMemory(root)
    for path in git(root, "ls-files", "*.go", ":!*_test.go", ":!*_test/*").split():
        for comment, owner, name in _COMMENTED_FUNCTION.findall((root / path).read_text()):
            words = re.sub(r"(?m)^//(?:nolint.*)?", "", comment).split()
            if len(words) >= _FEWEST_WORDS:
                anchor = f"{path}::{owner}.{name}" if owner else f"{path}::{name}"
                memory.remember(" ".join(words), anchors=anchor, ground=False, embed=False)


def key_of(memory: Memory) -> str:
    """A memory's own id differs from one import to the next."""
    return hashlib.sha256(text_of(memory).encode()).hexdigest()[:12]


def score(title: str, root: Path, labels: dict[str, list[str]], *, listing: bool) -> None:
    seconds = [timed(root, "verify")[0] for _ in range(2)]
    memory = ProjectMemory(root)
    verdicts = {key_of(memory.get(each.id)): each for each in memory.verify()}
    print(f"{title}: verify takes {seconds[0]:.1f} CPU seconds at first, then {seconds[1]:.1f}")
    for label in ("wrong", "holds"):
        labelled = [verdicts[key] for key in labels[label]]
        # A wrong lesson that reads as fresh is a miss. One that holds is rightly not among the changed.
        found = [each for each in labelled if each.doubt or label == "wrong"]
        high = [each for each in found if each.doubt == "high"]
        print(f"  {label}: {len(high)} of {len(found)} ({len(high) / len(found):.0%}) in high doubt")
        for each in found if listing else ():
            if (each.doubt == "high") != (label == "wrong"):
                print(f"    {each.id}: {each.reason}")
    changed = {key for key, each in verdicts.items() if each.freshness == "changed"}
    print(f"  changed with no label: {len(changed - {*labels['wrong'], *labels['holds']})}")


def main() -> None:
    known = json.loads(LABELS.read_text())
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("name", choices=list(known))
    parser.add_argument("repository", type=Path)
    parser.add_argument("--list", action="store_true")
    arguments = parser.parse_args()
    labels = known[arguments.name]
    with tempfile.TemporaryDirectory() as folder:
        full, shallow = Path(folder, "full"), Path(folder, "shallow")
        git(Path(folder), "clone", "-q", str(arguments.repository.resolve()), str(full))
        written_at = labels.get("comments_at", labels["commit"])
        git(full, "checkout", "-q", "-B", "measured", written_at)
        if git(full, "rev-parse", "HEAD").strip() != written_at:
            parser.error(f"{arguments.repository} does not have commit {written_at}.")
        timed(full, "init", "--no-hooks")
        if "comments_at" in labels:
            remember_comments(full)
            git(full, "checkout", "-q", "-B", "measured", labels["commit"])
        else:
            timed(full, "import", ".")
        git(Path(folder), "clone", "-q", "--depth=1", full.as_uri(), str(shallow))
        shutil.copytree(full / ".project-memory", shallow / ".project-memory")
        score("With history", full, labels, listing=arguments.list)
        score("With none", shallow, labels, listing=arguments.list)


if __name__ == "__main__":
    main()
