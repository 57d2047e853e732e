"""Replays random games of backgammon in OpenSpiel, for the rules, and in Pgx, for the encodings."""

import os
import re
import subprocess

import pytest
from frames import read_frames

np = pytest.importorskip("numpy")

PASS = 0  # stands for all six
OPEN_SPIEL_BAR = 100
# Listing every way to play a turn is slow, so it is done for one turn in this many.
LISTED_TURNS_APART = int(os.environ.get("SIMUL_LISTED_TURNS_APART", "100"))


def random_games(games):
    return read_frames("backgammon:layout=hwc", games, 156, (34,), np.float32, chance_sites=2)


def place_of(player, position):
    """From 0 for the bar to 24 for the player's last point."""
    return 0 if position == OPEN_SPIEL_BAR else 24 - position if player else position + 1


def checkers_text(state):
    lists = []
    for player in 0, 1:
        positions = [OPEN_SPIEL_BAR, *(reversed(range(24)) if player else range(24))]
        counts = zip(["bar", *range(24, 0, -1)], (state.board(player, position) for position in positions), strict=True)
        lists.append(",".join(f"{point}:{count}" for point, count in counts if count) or "none")
    return " ".join(lists)


def ends_of_turn(state):
    """OpenSpiel plays a double as two actions in a row."""
    children = {checkers_text(child): child for child in map(state.child, state.legal_actions())}
    again = {text for text, child in children.items() if child.current_player() == state.current_player()}
    return (children.keys() - again).union(*(ends_of_turn(children[text]) for text in again))


class Replay:
    """One game in OpenSpiel, whose action plays two dice. `choices` are the actions that fit the dice played so far."""

    def __init__(self, game, decoded):
        self.state, self.decoded, self.choices, self.dice = game.new_initial_state(), decoded, [], ""

    def roll(self, outcome):
        self.dice = f"{outcome // 6 + 1}{outcome % 6 + 1}"
        key = not self.state.move_number(), self.dice
        if key not in self.decoded:
            for action in self.state.legal_actions():
                name = self.state.action_to_string(action)
                if "O starts" not in name and sorted(re.findall(r"roll: (\d\d)", name)[0]) == sorted(self.dice):
                    self.decoded[key] = action
        self.state.apply_action(self.decoded[key])

    def as_actions(self, player, action):
        key = player, self.dice, action
        if key not in self.decoded:
            moves = self.state.spiel_move_to_checker_moves(player, action)
            played = [6 * (place_of(player, move.pos) + 1) + move.num - 1 for move in moves if move.pos >= 0]
            self.decoded[key] = [*played, PASS][:2]
        return self.decoded[key]

    def legal(self):
        if not self.choices:
            player = self.state.current_player()
            self.choices = [(self.as_actions(player, action), action) for action in self.state.legal_actions()]
        firsts = {actions[0] for actions, _ in self.choices}
        return list(range(6)) if firsts == {PASS} else sorted(firsts)

    def play(self, played, ending):
        played = played if played >= 6 else PASS
        self.choices = [(actions[1:], action) for actions, action in self.choices if actions[0] == played]
        rest, action = self.choices[0]
        if not rest or ending:
            self.state.apply_action(action)
            self.choices = []


def test_random_games_match_open_spiel():
    """Each die's legal moves are those that OpenSpiel's whole turns allow, and sampled turns reach the same boards."""
    pyspiel = pytest.importorskip("pyspiel")
    game = pyspiel.load_game("backgammon", {"scoring_type": "full_scoring", "max_player_turns": 10000})
    decoded, reachable, turns = {}, {}, 0
    replays = {slot: Replay(game, decoded) for slot in range(1000)}
    for ply, frame in enumerate(random_games(len(replays))):
        seen = {name: frame[name].tolist() for name in ("actions", "chance", "to_play", "terminated", "rewards")}
        legal = frame["legal"]
        for slot, replay in list(replays.items()):
            state, outcome = replay.state, max(seen["chance"][slot])
            if ply:
                replay.play(seen["actions"][slot], seen["terminated"][slot])
            assert seen["terminated"][slot] == state.is_terminal()
            assert seen["rewards"][slot] == state.returns()
            if state.is_terminal():
                del replays[slot]
                continue
            assert state.is_chance_node() == (outcome >= 0)
            if outcome >= 0:
                replay.roll(outcome)
                if (turns := turns + 1) % LISTED_TURNS_APART == 0:
                    dice = replay.dice * (2 if outcome % 7 == 0 else 1)
                    reachable[f"{checkers_text(state)} {'xo'[state.current_player()]} {dice}"] = ends_of_turn(state)
            assert seen["to_play"][slot] == state.current_player()
            assert legal[slot].nonzero()[0].tolist() == replay.legal(), f"ply {ply} of game {slot}:\n{state}"
    assert not replays

    command = [os.environ["SIMUL_LIST_TURNS"], "backgammon"]
    listed = subprocess.run(command, input="\n".join(reachable), stdout=subprocess.PIPE, text=True, check=True).stdout
    for (position, expected), lines in zip(reachable.items(), listed.strip().split("\n\n"), strict=True):
        assert {line.rsplit(" ", 2)[0] for line in lines.splitlines()} == expected, position


def keys_by_roll(keys, dice):
    """For each outcome that occurs, a key that makes Pgx roll it."""
    table = np.zeros((36, 2), np.uint32)
    table[np.asarray(dice) @ [6, 1]] = keys
    return table


def test_random_games_match_pgx():
    jax = pytest.importorskip("jax")
    backgammon = pytest.importorskip("pgx.backgammon")
    environment, games = backgammon.Backgammon(), 200
    init, step = jax.jit(jax.vmap(environment.init)), jax.jit(jax.vmap(environment.step))
    keys = jax.random.split(jax.random.PRNGKey(0), games)
    opening_keys = keys_by_roll(keys, init(keys)._dice)
    rolling_keys = keys_by_roll(keys, jax.vmap(backgammon._roll_dice)(keys))
    live, narrowed = np.ones(games, bool), 0
    for ply, frame in enumerate(random_games(games)):
        if not ply:
            state = init(opening_keys[frame["chance"][:, 0]])
            first_seat = np.asarray(state.current_player)
        else:
            state = step(state, np.maximum(frame["actions"], 0), rolling_keys[frame["chance"][:, 1]])
        observation, legal = np.asarray(state.observation), np.asarray(state.legal_action_mask)
        assert (observation == frame["observation"])[live].all()
        assert (np.asarray(state.current_player) ^ first_seat == frame["to_play"])[live].all()
        assert (np.asarray(state.terminated) == frame["terminated"])[live].all()

        rewards = np.where(first_seat[:, None], np.asarray(state.rewards)[:, ::-1], state.rewards)
        # Pgx pays only a gammon if the loser's rearmost checker is on the bar.
        overlooked = (abs(rewards[:, 0]) == 2) & (observation[:, 25] != 0)
        assert (np.where(overlooked[:, None], 1.5 * rewards, rewards) == frame["rewards"])[live].all()

        live &= ~frame["terminated"]
        two_faces = np.count_nonzero(observation[:, 28:], axis=1) == 2
        assert (frame["legal"] <= legal)[live].all() and (frame["legal"] == legal)[live & ~two_faces].all()
        narrowed += (frame["legal"] != legal)[live].any(axis=1).sum()
    assert not live.any()
    assert narrowed, "the rule that both dice must be played never applied"
