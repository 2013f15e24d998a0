"""Lines in blocks, against the plain meaning: one entry for each line."""

from random import Random

from terminal_universe.replay.lines import Block, Lines
from terminal_universe.trajectories.events import Fidelity


def one_by_one(blocks):
    return [(n, (text, b.step, b.fidelity)) for b in blocks for n, text in enumerate(b.texts, b.start)]


def test_each_line_keeps_the_first_of_its_most_faithful_views():
    for seed in range(300):
        random, lines, expected = Random(seed), Lines(), {}
        for step in range(12):
            texts = [f"{step}.{at}" for at in range(random.randrange(12))]
            block = Block(random.randint(1, 30), texts, step, random.choice(list(Fidelity)))
            lines.learn(block)
            for number, line in one_by_one([block]):
                if number not in expected or expected[number][2] > block.fidelity:
                    expected[number] = line
            start, stop = random.randrange(45), random.randrange(45)
            found = lines.between(start, stop)
            assert one_by_one(found) == [entry for entry in sorted(expected.items()) if start <= entry[0] < stop]
            assert all(block.texts for block in found)
            assert (lines.count, lines.last) == (len(expected), max(expected, default=0))
