import pytest

from tests.support import Project


@pytest.fixture
def hooked(tmp_path):
    """A repository with hooks and no commit, in a folder whose name needs quoting."""
    return Project.create(tmp_path / "My Repo (é)", hooks=True)


@pytest.fixture
def shared(hooked):
    """Two committed memories on main."""
    hooked.put("pool", "The pool holds twenty connections", tags=["db", "draft"])
    hooked.put("deploy", "Deploys start from a signed tag")
    hooked.commit("Add the first memories")
    return hooked
