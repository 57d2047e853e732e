"""AlphaZero for any game without hidden information. Needs torch, safetensors, tqdm and matplotlib.

    python alphazero.py [GAME] [--minutes 15] [--out network.safetensors]

GAME is a name with options, a C file, or FILE.py:Class. The network is a few dense layers, so the library runs it
inside the search. For any other model, give `net=` a function instead of a path, as docs/agents.md shows.
"""

import argparse
import math
import time
from pathlib import Path

import torch
from matplotlib.figure import Figure
from safetensors.torch import save_file
from torch import nn
from torch.nn import functional
from tqdm import tqdm

import simul

WIDTH, DEPTH = 192, 3
SIMULATIONS, SELF_PLAY_SIMULATIONS = 32, 16
OPENING = 16  # each game of self-play starts with up to this many random moves, or else all soon look alike
WINDOW = 20  # the rounds of games that the replay buffer keeps
REPLAYS = 5  # how often a position is trained on, on average
BATCH, LEARNING_RATE = 512, 3e-3
CHECKPOINTS = 10


class Network(nn.Module):
    """These names are the ones that `net=FILE` reads."""

    def __init__(self, game: simul.Game) -> None:
        super().__init__()
        widths = [math.prod(game.observation_shape)] + [WIDTH] * DEPTH
        self.trunk = nn.ModuleList(map(nn.Linear, widths, widths[1:]))
        self.policy, self.value = nn.Linear(WIDTH, game.actions), nn.Linear(WIDTH, 1)

    def forward(self, observation: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        x = observation.flatten(1)
        for layer in self.trunk:
            x = layer(x).relu()
        return self.policy(x), self.value(x).tanh()[:, 0]


def loss_of(network: Network, samples: simul.Minibatch) -> torch.Tensor:
    """The value learns from the mean of the game's result and the search's estimate, which is less noisy."""
    logits, value = network(samples.observation)
    target = ((samples.returns + samples.value) / 2).gather(1, samples.to_play[:, None].long())[:, 0]
    policy_loss = functional.cross_entropy(logits.masked_fill(~samples.legal, -1e9), samples.policy)
    return policy_loss + functional.mse_loss(value, target)


def train(network: Network, optimizer: torch.optim.Optimizer, buffer: simul.Dataset, steps: int) -> float:
    total = 0.0
    for _, samples in zip(range(steps), buffer, strict=False):
        loss = loss_of(network, samples)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total += loss.item()
    return total / min(steps, len(buffer))


def strength(game: simul.Game, agent: simul.Agent, rival: str, games: int) -> float:
    """The score against the rival, or for one player the mean reward."""
    if game.players == 1:
        return simul.run(game, games, agents=agent).mean_rewards[0]
    return simul.match(game, agent, rival, games=games)[0].score


def plot(curve: list[tuple[float, float]], title: str, path: Path) -> None:
    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.plot(*zip(*curve, strict=True), marker="o")
    axes.set(xlabel="minutes", ylabel="score", title=title)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description="Learns a game by playing against itself.")
    parser.add_argument("game", nargs="?", default="connect_four")
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--games", type=int, default=2048, help="of self-play in each round")
    parser.add_argument("--rival", default="mcts:simulations=1000")
    parser.add_argument("--out", type=Path, default=Path("network.safetensors"))
    options = parser.parse_args()

    torch.manual_seed(0)
    game = simul.Game(options.game)
    network = Network(game)
    optimizer = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.02, fused=True)
    buffer = simul.Dataset(game=game, batch=BATCH, window=WINDOW * options.games, arrays="torch", dtype="float32")
    agent = simul.Agent("gumbel", simulations=SIMULATIONS, net=options.out)  # each run reads the file afresh
    explorer = simul.Agent("gumbel", simulations=SELF_PLAY_SIMULATIONS, opening=OPENING, net=options.out)
    save_file(network.state_dict(), options.out, {"version": "1"})
    curve = [(0.0, strength(game, agent, options.rival, 100))]

    start, played, done = time.monotonic(), 0, 0.0
    with tqdm(total=100, bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}") as bar:
        while done < 1:
            records = simul.play(game, options.games, first_game=played, agents=explorer)
            played += len(records)
            buffer.add(records)
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1.02 - done)
            loss = train(network, optimizer, buffer, REPLAYS * records.steps // BATCH + 1)
            save_file(network.state_dict(), options.out, {"version": "1"})

            minutes = (time.monotonic() - start) / 60
            done = min(minutes / options.minutes, 1)
            if done * CHECKPOINTS >= len(curve) or done == 1:
                curve.append((minutes, strength(game, agent, options.rival, 100)))
                plot(curve, f"{game.name} against {options.rival}", options.out.with_suffix(".png"))
            bar.set_postfix(games=played, loss=f"{loss:.3f}", score=f"{curve[-1][1]:.2f}", refresh=False)
            bar.update(int(100 * done) - bar.n)

    print(
        f"After {played:,} games, the score against {options.rival} went from {curve[0][1]:.2f} to {curve[-1][1]:.2f}."
    )
    print(f"Play it: simul view {options.game} --agents human,gumbel:simulations={SIMULATIONS},net={options.out}")


if __name__ == "__main__":
    main()
