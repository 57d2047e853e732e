"""The games that are compared, under each program's name for them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Game:
    name: str
    open_spiel: str | None
    pgx: str | None = None
    envpool: str | None = None
    peer_batch: int = 0  # games for each thread; a peer tries batches on both sides of this
    in_yardstick: bool = True
    chance: bool = False  # Pgx then needs fresh keys at every step
    same_actions: bool = True  # false if OpenSpiel divides a game into actions differently, so that games are counted


GAMES = {
    game.name: game
    for game in [
        Game("tic_tac_toe", "tic_tac_toe", "tic_tac_toe", "TicTacToe-v1", 2048, in_yardstick=False),
        Game("connect_four", "connect_four", "connect_four", "ConnectFour-v1", 2048),
        Game("gomoku", "gomoku(size=15,connect=5)", in_yardstick=False),
        Game("othello", "othello", "othello", "Othello-v1", 512),
        Game("hex", "hex(board_size=11,swap=True)", "hex", "Hex-v1", 512),
        Game("go_9x9", "go(board_size=9,komi=7.5)", "go_9x9", "Go9x9-v1", 64),
        Game("go_19x19", "go(board_size=19,komi=7.5)", "go_19x19", "Go19x19-v1", 16),
        Game("chess", "chess", "chess", "Chess-v1", 16, in_yardstick=False),
        Game("gardner_chess", None, "gardner_chess", "GardnerChess-v1", 64, in_yardstick=False),
        Game("breakthrough", "breakthrough", in_yardstick=False),
        Game("checkers", "checkers", in_yardstick=False),
        Game("kalah", "mancala", in_yardstick=False),
        Game("kuhn_poker", "kuhn_poker", "kuhn_poker", "KuhnPoker-v1", 2048, in_yardstick=False, chance=True),
        Game("leduc_holdem", "leduc_poker", "leduc_holdem", "LeducHoldem-v1", 2048, in_yardstick=False, chance=True),
        Game("shogi", "shogi", "shogi", "Shogi-v1", 16, in_yardstick=False),
        Game("animal_shogi", None, "animal_shogi", "AnimalShogi-v1", 256, in_yardstick=False),
        Game("backgammon", "backgammon", "backgammon", "Backgammon-v1", 512, False, chance=True, same_actions=False),
        Game("2048", "2048", "2048", "Play2048-v1", 2048, in_yardstick=False, chance=True),
        Game("pig", "pig", in_yardstick=False, chance=True),
    ]
}
