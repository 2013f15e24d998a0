"""Command-line options, as GNU tools take them."""

from msgspec import Struct


class Options(Struct):
    values: dict[str, list[str]] = {}
    """By letter or long name. A run of digits, as in `head -20`, is the value of `#`."""
    operands: list[str] = []

    def has(self, *names: str) -> bool:
        return not self.values.keys().isdisjoint(names)

    def value(self, *names: str) -> str | None:
        return next((self.values[name][-1] for name in names if name in self.values), None)

    def only(self, letters: str, *long_names: str) -> bool:
        return self.values.keys() <= {*letters, *long_names}


def parse(words: list[str], valued: str = "", long_valued: tuple[str, ...] = (), attached: str = "") -> Options:
    """`valued` letters take a value. `attached` letters take the rest of their word, which may be empty."""
    options = Options()
    rest = iter(words)
    for word in rest:
        if word == "--":
            options.operands += rest
        elif word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            options.values.setdefault(name, []).append(next(rest, "") if name in long_valued and not equals else value)
        elif word[:1] != "-" or word == "-":
            options.operands.append(word)
        elif word[1:].isdecimal():
            options.values["#"] = [word[1:]]
        else:
            for at, letter in enumerate(word[1:], 2):
                takes = letter in valued or letter in attached
                value = (word[at:] or (next(rest, "") if letter in valued else "")) if takes else ""
                options.values.setdefault(letter, []).append(value)
                if takes:
                    break
    return options
