"""The pytest fixture for plugin authors. Installing wearwhere registers it."""

from collections.abc import Callable

import pytest


@pytest.fixture(scope="session")
def check_plugin() -> Callable[..., None]:
    """`check_plugin(name, manifests=())` fails the test unless the plugin keeps its contracts."""
    from functools import cache

    from wearwhere.core import Host
    from wearwhere.core.authoring.checking import Checker

    checker = cache(lambda manifests: Checker(Host(cache=False, manifests=manifests)))

    def check(name: str, manifests: tuple[str, ...] = ()) -> None:
        findings = checker(tuple(manifests)).findings(name)
        if problems := [
            f"{name}, {each.hook}: {each.problem}" for each in findings if each.problem
        ]:
            pytest.fail("\n".join(problems), pytrace=False)

    return check
