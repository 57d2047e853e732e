"""`simul show`: reading positions and moves, and describing where they lead."""

import pytest
from program import MISTYPED, refusal, report, text

WIN = "a3 a2 b3 b2 c3"


def test_a_game_in_progress() -> None:
    shown = report("show", "tic_tac_toe", "--moves", "a3 b2 c1")
    assert shown.pop("game").startswith("tic_tac_toe")
    assert shown == {
        "position": "x../.o./..x o",
        "ply": 3,
        "to_play": 1,
        "legal": ["b3", "c3", "a2", "c2", "a1", "b1"],
        "legal_actions": [1, 2, 3, 5, 6, 7],
        "terminated": False,
        "truncated": False,
        "reason": None,
        "rewards": [0, 0],
    }


@pytest.mark.parametrize("words", [["--moves", WIN], ["--position", "xxx/oo./... o"]])
def test_a_finished_game_is_paid_once(words: list[str]) -> None:
    shown = report("show", "tic_tac_toe", *words)
    assert (shown["position"], shown["terminated"], shown["reason"]) == ("xxx/oo./... o", True, "line")
    assert (shown["rewards"], shown["legal"]) == ([1, -1], [])


def test_a_truncated_game() -> None:
    shown = report("show", "tic_tac_toe:max_plies=2", "--moves", "a1 a2")
    assert (shown["terminated"], shown["truncated"], shown["rewards"]) == (False, True, [0, 0])
    assert shown["reason"]


def test_a_score_is_given_where_there_is_one() -> None:
    assert report("show", "othello", "--moves", "d3")["score"] == [4, 1]


def test_the_board_is_drawn() -> None:
    drawn = text("show", "tic_tac_toe", "--moves", "a3 b2")
    assert drawn.startswith("   a b c\n 3 x . .\n 2 . o .\n 1 . . .\n")
    assert "b3 c3 a2 c2 a1 b1 c1\n" in drawn


@pytest.mark.parametrize(
    "words",
    [
        ["--moves", "a3,b2,c1"],
        ["--moves", "\ufeffA3\r\nB2\r\nC1\r\n"],
        ["--moves", " a3 ,\tb2,, c1 "],
        ["--actions", "\ufeff0, 4\r\n8"],
        ["--position", "\ufeffX../.O./..X O\r\n"],
        ["--position", "x../.../... o", "--moves", "b2 c1"],
        ["--position", "x../.o./..x o", "--moves", ""],
    ],
)
def test_pasted_text_is_read(words: list[str]) -> None:
    assert report("show", "tic_tac_toe", *words)["position"] == "x../.o./..x o"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            ["--moves", "a3 b2 A3"],
            "move 3 of --moves: 'A3' is not legal here; player 0 can play b3 c3 a2 c2 a1 b1 c1\n",
        ),
        (["--actions", "4 4"], "move 2 of --actions: '4' is not legal here; player 1 can play 0 1 2 3 5 6 7 8\n"),
        (["--moves", "a3 z9"], "move 2 of --moves: 'z9' is not a move of tic_tac_toe"),
        (["--moves", "a" * 5000], "is not a move of tic_tac_toe"),
        (["--moves", WIN + " c1"], "move 6 of --moves: 'c1' comes after the end of the game"),
        (["--actions", "9"], "cannot be '9'; it is a whole number from 0 to 8"),
        (["--actions", "-1"], "cannot be '-1'"),
        (["--actions", "4294967296"], "cannot be '4294967296'"),
        (["--moves", "a1", "--actions", "1"], "not both"),
        (["--position", "x../.q./... x"], "'.q.'"),
        (["--position", ""], "side to move"),
    ],
)
def test_a_wrong_move_or_position_is_explained(words: list[str], message: str) -> None:
    assert message in refusal(MISTYPED, "show", "tic_tac_toe", *words)


def test_a_long_list_of_legal_moves_is_cut() -> None:
    assert refusal(MISTYPED, "show", "gomoku", "--moves", "h8 h8").endswith(" and 212 more\n")
