"""A search for several fixed words at once. It is so much quicker than an expression that it can guard one."""

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind


class Words:
    def __init__(self, *words: str, overlapping: bool = False) -> None:
        """Unless `overlapping` is set, which is slower, a word that starts inside another find is missed."""
        kind = MatchKind.Standard if overlapping else MatchKind.LeftmostFirst
        self._automaton = BytesAhoCorasick([word.encode("ascii") for word in words], kind, Implementation.DFA)
        self._overlapping = overlapping

    def found_in(self, text: str | bytes) -> list[tuple[int, int, int]]:
        """Each find as the word's index, its start and its end, in the order of their ends."""
        # One byte for each character keeps the places right, and copes with lone surrogates.
        data = text.encode("ascii", "replace") if isinstance(text, str) else text
        return self._automaton.find_matches_as_indexes(data, self._overlapping)
