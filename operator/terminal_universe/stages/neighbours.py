"""Workspaces that are alike, by the words of their profiles."""

from collections import defaultdict
from collections.abc import Iterator

BLOCK_ROWS = 512
COMMON_TERM_PROFILES = 800
"""A term in more profiles than this says little about any pair, and costs the square of its count."""


def candidate_pairs(languages: list[str], texts: list[str], neighbours: int) -> list[tuple[int, int]]:
    """Places of two profiles in one language, the most alike first."""
    groups = defaultdict(list)
    for place, language in enumerate(languages):
        groups[language].append(place)
    likeness = {
        (min(places[row], places[column]), max(places[row], places[column])): round(score, 5)
        for places in groups.values()
        for row, column, score in _nearest([texts[place] for place in places], neighbours)
    }
    return sorted(likeness, key=lambda pair: (-likeness[pair], pair))


def _nearest(texts: list[str], neighbours: int) -> Iterator[tuple[int, int, float]]:
    import numpy  # with scikit-learn, seconds of imports that most runs never need
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(
        stop_words="english", sublinear_tf=True, max_df=COMMON_TERM_PROFILES, dtype=numpy.float32
    )
    try:
        vectors = vectorizer.fit_transform(texts)
    except ValueError:  # no term is left to compare by
        return
    columns = vectors.T.tocsr()
    for first in range(0, len(texts), BLOCK_ROWS):
        block = vectors[first : first + BLOCK_ROWS] @ columns
        for row, (start, end) in enumerate(zip(block.indptr[:-1], block.indptr[1:], strict=True), first):
            others, scores = block.indices[start:end], block.data[start:end]
            scores[others == row] = 0
            best = (
                numpy.argpartition(-scores, neighbours)[:neighbours] if len(scores) > neighbours else range(len(scores))
            )
            yield from ((row, int(others[at]), float(scores[at])) for at in best if scores[at] > 0)
