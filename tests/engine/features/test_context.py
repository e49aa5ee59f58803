from hypothesis import given
from hypothesis import strategies as st

from tagengine.features import context
from tagengine.features.tokens import Tokens

LINES = st.lists(st.lists(st.sampled_from(["a", "b", "c", ","]), min_size=1, max_size=6), max_size=4)


@given(st.lists(LINES, min_size=1, max_size=3), st.integers(-2, 2))
def test_the_kernels_agree_with_plain_versions(texts, distance):
    tokens = Tokens(["\n".join(map(" ".join, lines)) for lines in texts], "fine")
    tenths, heads, mentions, earlier = [], [], [], []
    for lines in texts:
        start, lines = len(tenths), [[""], *lines, [""]]
        words = [word for line in lines for word in line]
        for number, line in enumerate(lines):
            other = min(max(number + distance, 0), len(lines) - 1)
            heads += [start + sum(map(len, lines[:other]))] * len(line)
        for at, word in enumerate(words):
            is_first, count = words.index(word) == at, words.count(word)
            two, many = ("first of two", "first of many") if is_first else ("second of two", "later of many")
            mentions.append({1: "only", 2: two}.get(count, many))
            earlier.append(start + (0 if is_first or word == "," else words.index(word)))
            tenths.append(10 * at // len(words))
    assert context.tenth(tokens).tolist() == tenths
    assert context.line_head(tokens, distance).tolist() == heads
    assert [context.MENTIONS[each] for each in context.mention(tokens)] == mentions
    assert context.earlier_mention(tokens).tolist() == earlier
