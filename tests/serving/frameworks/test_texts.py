"""Text that is streamed equals the text that is decoded at once."""

from hypothesis import given, settings
from hypothesis import strategies as st

from cubeyard.serving.runtimes.texts import Detokenizer, Stops

quickly = settings(max_examples=100, derandomize=True, deadline=None, database=None)


@quickly
@given(st.text("aé你🙂 "), st.text("aé你🙂 "))
def test_no_piece_holds_half_a_character(prompt, answer):
    text = Detokenizer(lambda tokens: bytes(tokens).decode(errors="replace"), list(prompt.encode()))
    assert [piece for byte in answer.encode() if (piece := text.add(byte))] == list(answer)


@quickly
@given(st.lists(st.text("abc", max_size=3), min_size=1), st.text("abc", min_size=1, max_size=3))
def test_nothing_of_a_stop_is_shown_and_all_before_it_is(pieces, stop):
    stops, shown = Stops([stop]), ""
    for place, piece in enumerate(pieces, 1):
        shown += stops.let_through(piece, is_last=place == len(pieces))
        if stops.is_reached:
            break
    before, found, _ = "".join(pieces).partition(stop)
    assert (shown, stops.is_reached) == (before, bool(found))
