"""Parameter groups: some of an optimizer's parameters, with settings of their own."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..graph import Differentiable
from .method import Method
from .parameters import distinct_leaves


class Group(Mapping[str, Any]):
    """As in PyTorch, `group["params"]` and each setting by name. It may also have a "name"."""

    def __init__(self, method: Method, entries: Mapping[str, Any]) -> None:
        settings = dict(entries)
        if "params" not in settings:
            raise ValueError('Each group needs its parameters, as in {"params": [w], "lr": 0.1}.')
        params = settings.pop("params")
        self.params = tuple(
            distinct_leaves([params] if isinstance(params, Differentiable) else params)
        )
        self.label = {"name": settings.pop("name")} if "name" in settings else {}
        self.method = method
        self.configure(method.settings(settings))

    def configure(self, settings: dict[str, Any]) -> None:
        """Take on settings that have each been checked, unless they do not go together."""
        self.rule, self.arguments, self.l2 = self.method.prepare(settings)
        self.settings = settings

    def __getitem__(self, name: str) -> Any:
        return self.params if name == "params" else (self.settings | self.label)[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def update(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        changes = {**(changes or {}), **more}
        self.configure(self.settings | {x: self.method.setting(x, changes[x]) for x in changes})

    def __iter__(self) -> Iterator[str]:
        return iter(["params", *self.settings, *self.label])

    def __len__(self) -> int:
        return 1 + len(self.settings) + len(self.label)

    def __repr__(self) -> str:
        return repr(dict(self))


def as_groups(params: Iterable[Any]) -> list[Mapping[str, Any]]:
    """A plain list of parameters is one group."""
    if isinstance(params, (Differentiable, Mapping)) or not isinstance(params, Iterable):
        raise TypeError("Give the parameters in a list, as in [w] or model.parameters().")
    items = list(params)
    if not any(isinstance(item, Mapping) for item in items):
        return [{"params": items}]
    if not all(isinstance(item, Mapping) for item in items):
        raise TypeError("Give either a list of parameters or a list of groups, and not a mixture.")
    return items


def set_in_all(groups: Iterable[Group], name: str, value: Any) -> None:
    """Give the first group this value. Groups that differ from it keep their proportion."""
    first, *_ = groups = list(groups)
    old, new = first[name], first.method.setting(name, value)
    changes = []
    for group in groups:
        if group[name] == old:
            changes.append(group.settings | {name: new})
        elif all(type(x) is float and x for x in (old, new)):
            changes.append(group.method.settings(group.settings | {name: group[name] / old * new}))
        else:
            raise ValueError(
                f"The groups differ in {name}, and cannot be kept in proportion. Set each one's, "
                f"as in opt.param_groups[0][{name!r}] = {value!r}."
            )
    for settings in changes:
        first.method.prepare(settings)  # refuses, before any group has changed
    for group, settings in zip(groups, changes, strict=True):
        group.configure(settings)
