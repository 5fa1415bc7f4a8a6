"""Finding what a write acts on while holding the lock, so that no other writer can change it meanwhile."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from projmem.store.locations import SCOPES
from projmem.workspace.collection import Shelf
from projmem.workspace.workspace import Place, Workspace


@contextmanager
def locked_places(find: Callable[[], list[Place]], *also: Shelf) -> Iterator[list[Place]]:
    """What `find` returns once every shelf that it names is locked.

    Locks are taken in the order of the scopes, so two writers never wait for each other.
    """
    shelves = {*also, *(place.shelf for place in find())}
    while True:
        with ExitStack() as locks:
            for shelf in sorted(shelves, key=lambda each: SCOPES.index(each.name)):
                locks.enter_context(shelf.writing())
            places = find()
            needed = {place.shelf for place in places}
            if needed <= shelves:
                yield places
                return
        shelves |= needed  # a memory has moved to another scope


@contextmanager
def locked_place(workspace: Workspace, reference: str, scope: str | None = None) -> Iterator[Place]:
    with locked_places(lambda: [workspace.locate(reference, scope)]) as places:
        yield places[0]
