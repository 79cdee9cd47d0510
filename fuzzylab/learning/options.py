"""How a learner declares its options. Flags, forms, checks and estimators all come from this."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from fuzzylab import limits
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.option_values import Condition, Count, OneOf, Values


@dataclass(frozen=True)
class Option:
    """`default` is a value, or a function of the options declared earlier.

    An option takes effect only where what it `needs` holds. `flag` replaces the usual spelling on
    the command line, which is the option's name with hyphens.
    """

    label: str
    help: str
    values: Values
    default: Any = None
    needs: Condition | None = None
    flag: str = ""

    def applies(self, options: Options) -> bool:
        return self.needs is None or self.needs.holds(options)

    def default_for(self, options: Options) -> Any:
        return self.default(options) if callable(self.default) else self.default


def option(
    label: str,
    help: str,
    values: Values,
    default: Any = None,
    needs: Condition | None = None,
    flag: str = "",
) -> Any:
    """Declare a field of an `Options` class."""
    return field(default=None, metadata={Option: Option(label, help, values, default, needs, flag)})


@dataclass(frozen=True, kw_only=True)
class Options:
    """The base of each learner's options.

    None asks for an option's default. Once built, every option that takes effect holds its value,
    and the others hold None. A bad value, or one that would have no effect, is a `FuzzyLabError`.
    """

    def __post_init__(self) -> None:
        self._fill(dict(vars(self)), strict=True)

    @classmethod
    def declarations(cls) -> Mapping[str, Option]:
        return {each.name: each.metadata[Option] for each in fields(cls)}

    @classmethod
    def restore(cls, keywords: Mapping[str, Any]) -> Self:
        """Build the options from those of `keywords` that take effect, ignoring the others."""
        draft = object.__new__(cls)
        draft._fill(keywords, strict=False)
        return cls(**draft.keywords)

    @property
    def keywords(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def with_changes(self, **changes: Any) -> Self:
        """Change some options. Defaults follow the change, and what loses its effect is dropped."""
        declared = self.declarations()
        own = {n: v for n, v in self.keywords.items() if v != declared[n].default_for(self)}
        return self.restore(own | changes)

    @property
    def uses_raw_units(self) -> bool:
        """Whether the columns must reach the trainer as they are, without log scales."""
        return False

    def title_details(self) -> list[str]:
        """What tells this from others of its method in a leaderboard."""
        return []

    def describe(self) -> str:
        """A noun phrase for a methods paragraph."""
        raise NotImplementedError

    def describe_rule_count(self) -> str:
        """For a plan, where training decides the size."""
        return "as many rules as it finds"

    def crowding_warning(self) -> str:
        return "More parameters than rows. Trust only the test scores, or try Auto."

    def _fill(self, given: Mapping[str, Any], strict: bool) -> None:
        for name, each in self.declarations().items():
            value = given.get(name)
            if each.needs is not None and not each.applies(self):
                if strict and value is not None:
                    raise FuzzyLabError(f"'{name}' has no effect here. It needs {each.needs.text}.")
                value = None
            elif value is None:
                value = each.default_for(self)
            else:
                value = each.values.coerce(name, value, self)
            object.__setattr__(self, name, value)


def optimizer_option(choices: OneOf, default: str | Callable[[Any], str]) -> Any:
    return option("Optimiser", "How the parameters are improved", choices, default)


def epochs_option(default: Callable[[Any], int]) -> Any:
    tip = "The most to run; it may end sooner, once it stops gaining"
    return option("Most epochs", tip, Count(1, limits.EPOCHS), default)


def describe_training(optimizer: str, epochs: int) -> str:
    return f"trained by {optimizer} for at most {epochs:,} epochs"


def join_counts(counts: int | tuple[int, ...], separator: str) -> str:
    return str(counts) if isinstance(counts, int) else separator.join(map(str, counts))
