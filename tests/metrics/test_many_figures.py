"""The figures that `facts_cited` finds by search are those that trying every pair finds."""

from hypothesis import given
from hypothesis import strategies as st

from explain_audit.text import prepare
from explain_audit.text.facts import number_term, share_used, words_used
from explain_audit.text.figures import figures

FORMS = ["{}", "{}%", "0.{}", "{}.5%", "${}k", "${}.5k", "{},000", "{},500", "{} million"]
FIGURES = st.builds(str.format, st.sampled_from(FORMS), st.integers(1, 20))
VALUES = st.builds(
    lambda n, scale: n * scale, st.integers(0, 80), st.sampled_from([0.0025, 0.25, 250])
)


def stands_for(figure, value, is_percent):
    values = [value]
    if figure.unit == "%" and not is_percent:
        values.append(value * 100)
    if figure.unit != "%" and is_percent:
        values.append(value * 0.01)
    return any(abs(figure.value - each) <= figure.step / 2 for each in values)


@given(st.lists(FIGURES, max_size=30), st.lists(st.tuples(VALUES, st.booleans()), min_size=1))
def test_against_every_pair(written, numbers):
    text = prepare(f"We saw {' or '.join(written)} there.")
    numbers = [(round(value, 4), is_percent) for value, is_percent in numbers]
    facts = [(number_term(value, is_percent=is_percent),) for value, is_percent in numbers]

    cited = [figure for sentence in text.tokens for figure in figures(sentence)]
    used = [any(stands_for(figure, *number) for figure in cited) for number in numbers]
    assert share_used(text, facts) == sum(used) / len(used)

    marked = [f.start for f in figures(text.words) if any(stands_for(f, *n) for n in numbers)]
    assert list(words_used(text, facts)) == marked


def test_a_long_statement_of_accounts():
    amounts = range(100_001, 110_001, 2)
    text = prepare(" ".join(f"We paid ${amount:,}." for amount in amounts[::4]))
    assert share_used(text, [(str(amount),) for amount in amounts]) == 0.25
