"""One run: what a plugin may ask of the host while it works."""

import hashlib
import pickle
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from wearwhere.core.cache import StageCache
from wearwhere.core.models import ModelStore
from wearwhere.core.registry import Registry

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Progress:
    """What the host is doing. `setup` marks slow work done once, such as a download."""

    message: str
    setup: bool = False


@dataclass
class Trace:
    """What a run has done. `stages` holds (hook, whether it came from the cache), in order."""

    plugins: dict[str, str] = field(default_factory=dict)
    stages: list[tuple[str, bool]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    steps: dict[str, Callable[[], np.ndarray]] = field(default_factory=dict)
    calls: list[tuple[str, Mapping[str, object]]] | None = None  # kept only if this is a list


class _Origin(NamedTuple):
    hook: str
    inputs: Mapping[str, object]
    answer: object  # held so that its id is not used again


@dataclass(frozen=True, eq=False)
class Context:
    """`settings` are the called plugin's own, from its manifest entry."""

    models: ModelStore
    seed: int
    _registry: Registry
    _use: Mapping[str, str]
    _cache: StageCache | None
    _listener: Callable[[Progress], None]
    settings: Mapping[str, Any] = field(default_factory=dict)
    trace: Trace = field(default_factory=Trace)
    _memo: dict[Hashable, Any] = field(default_factory=dict)
    _origins: dict[int, _Origin] = field(default_factory=dict)  # by the id of each answer

    def call(self, hook: str, **inputs: object) -> Any:
        """The chosen plugin's answer to `hook`."""
        if self._registry.contract(hook).cached:
            key = self._stage_key(hook, inputs)
            answer = self.memo(key, lambda: self._through_cache(hook, key, inputs))
        else:
            answer = self._compute(hook, inputs)
        self._origins[id(answer)] = _Origin(hook, inputs, answer)
        self.trace.plugins[hook] = self._use[hook]
        if self.trace.calls is not None:
            self.trace.calls.append((hook, inputs))
        return answer

    def using(self, **plugins: str) -> Context:
        """This run with other plugins for some hooks: for a plugin that builds on another."""
        return replace(self, _use=self._registry.manifest.choosing({**self._use, **plugins}))

    def release(self) -> None:
        """End the run. What it held refers back to it, and would wait for the garbage collector."""
        for held in (self._memo, self._origins, self.trace.steps):
            held.clear()

    def fresh(self) -> Context:
        """Another run with the same plugins, which remembers nothing of this one."""
        return replace(self, trace=Trace(), _memo={}, _origins={})

    def memo[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, once in this run for each `key`: for work that several hooks share."""
        # No lock: with the one on plugins that are not thread-safe, it could deadlock.
        if key not in self._memo:
            self._memo.setdefault(key, compute())  # another thread's answer, if it came first
        value: T = self._memo[key]
        return value

    def stored[T](self, compute: Callable[[], T], *inputs: object, hooks: Sequence[str] = ()) -> T:
        """`compute()`, kept in the cache. It may depend only on `inputs` and on calls to `hooks`.

        It is redone when they change, or any file in the package that it is written in.
        """
        if self._cache is None:
            return compute()
        name, code = compute.__qualname__, self._registry.code_around(compute.__module__)
        keys = [*(self._stage_key(hook, {}) for hook in hooks), *map(self._key, inputs)]
        key = _digest(repr((name, code, keys)).encode())
        answer, _ = self._cache.through(key, compute)
        self.trace.plugins |= {hook: self._use[hook] for hook in hooks}
        return answer

    def together[T, U](self, first: Callable[[], T], second: Callable[[], U]) -> tuple[T, U]:
        """Do two things at once, so that one's Python runs beside the other's networks."""
        with ThreadPoolExecutor(1) as worker:
            pending = worker.submit(second)
            return first(), pending.result()

    def each[T, U](self, work: Callable[[T], U], items: Sequence[T]) -> list[U]:
        """`work` on every item, two at a time."""
        if len(items) < 2:
            return [work(item) for item in items]
        with ThreadPoolExecutor(2) as workers:
            return list(workers.map(work, items))

    def progress(self, message: str) -> None:
        self._listener(Progress(message))

    def warn(self, message: str) -> None:
        """Tell the user something about the result. For operations: a cached stage is not rerun."""
        self.trace.warnings.append(message)

    def step(self, name: str, draw: Callable[[], np.ndarray]) -> None:
        """Offer a picture (H, W, 3), uint8 RGB, for `--steps`. It is drawn only if asked for."""
        self.trace.steps[name] = draw

    def _through_cache(self, hook: str, key: str, inputs: Mapping[str, object]) -> object:
        if self._cache is None:
            return self._compute(hook, inputs)
        answer, found = self._cache.through(key, lambda: self._compute(hook, inputs))
        if found:
            self.trace.stages.append((hook, True))
        return answer

    def _compute(self, hook: str, inputs: Mapping[str, object]) -> object:
        plugin = self._use[hook]
        self.trace.stages.append((hook, False))
        self.progress(self._registry.contract(hook).summary)
        own = replace(self, settings=self._registry.manifest.plugins[plugin].settings)
        return self._registry.call(hook, plugin, {"context": own, **inputs})

    def _stage_key(self, hook: str, inputs: Mapping[str, object]) -> str:
        plugin = self._use[hook]
        named = sorted((name, self._key(value)) for name, value in inputs.items())
        return _digest(repr((hook, plugin, self._registry.load(plugin), named)).encode())

    def _key(self, value: object) -> str:
        """A stage's answer is named by how it was made; anything else by its `key` or content."""
        origin = self._origins.get(id(value))
        made = self._stage_key(origin.hook, origin.inputs) if origin else ""
        return made + getattr(value, "key", "") or _digest(pickle.dumps(value))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
