"""`simul import` and `export`, on real files and against other programs."""

import io
import json
import re
import shutil
import subprocess

import pytest
from program import FAILED, REPOSITORY, launch, refusal, report, text

DATA = REPOSITORY.parent / "shared/data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the public game records")
GNU_GO = shutil.which("gnugo") or shutil.which("/usr/games/gnugo")


def imported(game, files, folder):
    finished = launch("import", game, *files, "--out", folder, "--json")
    summary = json.loads(finished.stdout)
    assert finished.returncode == (FAILED if summary["skipped"] else 0)
    assert report("inspect", folder, "--verify")["checksum"] == summary["checksum"]
    return summary


def moves_of(game, content, tmp_path, name="games"):
    folder = tmp_path / f"data-{len(list(tmp_path.iterdir()))}"
    (tmp_path / name).write_bytes(content.encode())
    assert not imported(game, [tmp_path / name], folder)["skipped"]
    return text("export", folder, "--format", "moves")


def refused_files(summary):
    return {skip["file"].rsplit("/", 1)[1] for skip in summary["skipped"]}


def read_by_python_chess(content):
    pgn, source = pytest.importorskip("chess.pgn"), io.StringIO(content)
    games = list(iter(lambda: pgn.read_game(source), None))
    assert not any(game.errors for game in games)
    return [(game.board().board_fen(), list(game.mainline_moves())) for game in games], games


@needs_data
def test_real_pgn_is_read_as_python_chess_reads_it(tmp_path):
    files = sorted(DATA.glob("chess/pgn/*/*.pgn"))
    refused = refused_files(imported("chess", files, tmp_path / "data"))
    assert {name.split("-")[0] for name in refused} == {
        "anastasian",
        "antichess",
        "cutechess",
        "knightvuillaume",
        "saturs",
    }
    kept = [
        file.read_bytes().removeprefix(b"\xef\xbb\xbf").decode("latin-1") for file in files if file.name not in refused
    ]
    theirs, games = read_by_python_chess("\n\n".join(kept))
    ours, exported = read_by_python_chess(text("export", tmp_path / "data", "--format", "pgn"))
    assert [game for game in ours if game[1]] == [game for game in theirs if game[1]]
    results = [[game.headers["Result"] for game in side if game.next()] for side in (games, exported)]
    assert all(recorded in ("*", kept) for recorded, kept in zip(*results, strict=True))


def test_random_chess_is_written_as_python_chess_writes_it(tmp_path):
    text("run", "chess", "--games", 30, "--out", tmp_path)
    written = text("export", tmp_path, "--format", "pgn")
    _, games = read_by_python_chess(written)
    theirs = " ".join(f"{game.mainline_moves()} {game.headers['Result']}" for game in games)
    assert re.sub(r"^\[.*", "", written, flags=re.MULTILINE).split() == theirs.split()


@needs_data
def test_the_cgos_games_score_as_recorded(tmp_path):
    files = sorted(DATA.glob("go/9x9_cgos_scored/*.sgf"))
    summary = imported("go:size=9,komi=7", files, tmp_path / "data")
    assert (summary["reasons"], summary["draws"]) == ({"two_passes": 200}, 34)

    def margins(content):
        results = re.findall(r"RE\[([^]]*)]", content)
        return [float(r[2:]) * (1 if r[0] == "B" else -1) if r[1:2] == "+" else 0 for r in results]

    recorded = margins("".join(file.read_text() for file in files))
    assert margins(text("export", tmp_path / "data", "--format", "sgf")) == recorded and len(recorded) == 200


@needs_data
def test_real_sgf_imports(tmp_path):
    by_size, refused = {}, set()
    for file in DATA.glob("go/*/*.sgf"):
        size = re.search(rb"SZ\[(\d+)]", file.read_bytes())
        by_size.setdefault(int(size[1]) if size else 19, []).append(file)
    for size, files in by_size.items():
        refused |= refused_files(imported(f"go:size={size}", files, tmp_path / str(size)))
    assert refused == {"atari_and_cap6_game.sgf", "suicide.sgf"}


@needs_data
@pytest.mark.parametrize(
    ("game", "pattern", "games"),
    [("othello", "othello/*.pgn", 172), ("shogi", "shogi/*.usi", 500), ("connect_four", "connect_four/*", 2000)],
)
def test_other_real_games_import(game, pattern, games, tmp_path):
    summary = imported(game, DATA.glob(pattern), tmp_path / "data")
    assert (summary["games"], summary["skipped"]) == (games, [])


@pytest.mark.skipif(not GNU_GO, reason="needs GNU Go")
def test_gnu_go_reaches_the_same_boards(tmp_path):
    text("run", "go:size=9", "--games", 5, "--out", tmp_path / "data")
    trees = re.findall(r"\(;[^()]*\)", text("export", tmp_path / "data", "--format", "sgf"))
    lines = [line for line in text("export", tmp_path / "data", "--format", "moves").splitlines() if line[0] != "#"]
    assert len(trees) == 5
    for tree, line in zip(trees, lines, strict=True):
        (tmp_path / "game.sgf").write_text(tree)
        asked = f"loadsgf {tmp_path}/game.sgf\nlist_stones black\nlist_stones white\n"
        answers = subprocess.check_output([GNU_GO, "--mode", "gtp"], input=asked, text=True).split("=")[2:]
        rows = report("show", "go:size=9", "--moves", line.split("=")[0])["position"].split()[0].split("/")
        for mark, answer in zip("xo", answers, strict=True):
            stones = {f"{'ABCDEFGHJ'[c]}{9 - r}" for r in range(9) for c in range(9) if rows[r][c] == mark}
            assert stones == set(answer.split())


@pytest.mark.parametrize(("game", "form"), [("chess", "pgn"), ("othello", "pgn"), ("go:size=9", "sgf")])
def test_exported_text_imports_as_the_same_games(game, form, tmp_path):
    made = report("run", game, "--games", 50, "--out", tmp_path / "a")
    text("export", tmp_path / "a", "--format", form, "--out", tmp_path / "games")
    assert imported(game, [tmp_path / "games"], tmp_path / "b")["checksum"] == made["checksum"]


SAMPLES = {
    "chess": '[Result "0-1"]\n\n1. e4 {a\nnote} e5 (1... c5 (1... e6) 2. Nf3) $1\n2. Nf3!? ; eh\nNc6 0-1\n',
    "go:size=9": "(;GM[1]SZ[9]KM[0.5]AB[cc][gg]\nRE[W+R]C[a \\] b]\n;W[ee];W[ef](;B[aa])\n(;B[bb]))\n",
    "connect_four": "4 4 5 5 6 6 7\n# unfinished\n1 2 3\n",
}


@pytest.mark.parametrize("game", SAMPLES)
def test_files_as_people_save_them_read_alike(game, tmp_path):
    clean = SAMPLES[game]
    variants = [
        "\ufeff" + clean,
        clean.replace("\n", "\r\n"),
        clean.replace("\n", "\r"),
        f"\n\n{clean}\n\n",
        clean[:-1],
    ]
    assert {moves_of(game, variant, tmp_path) for variant in variants} == {moves_of(game, clean, tmp_path)}


def test_a_tag_may_be_spread_over_lines(tmp_path):
    spread = '[\nResult\n"0-1"\n] [Site "C:\\"]\n[White "a \\"] b"]\n%a note\n\n1. e4 % e5\n'
    assert moves_of("chess", spread, tmp_path, "a.pgn") == moves_of("chess", '[Result "0-1"]\n\n1. e4 e5', tmp_path)


def test_a_game_may_run_past_a_repetition_and_the_ply_limit(tmp_path):
    moves = moves_of("chess", '[Result "1-0"]\n\n' + "Nf3 Nf6 Ng1 Ng8 " * 400 + "1-0", tmp_path)
    assert moves.count("g1f3") == 400 and moves.rstrip().endswith("=1,-1")


def test_deep_nesting_is_read(tmp_path):
    deep = "(;SZ[9];B[aa]" + "(;C[x]" * 100_000 + ";W[bb]" + ")" * 100_001
    assert moves_of("go:size=9", deep, tmp_path) == moves_of("go:size=9", "(;SZ[9];B[aa];W[bb])", tmp_path)
    deep = "1. e4 " + "(1. d4 " * 100_000 + ")" * 100_000 + " e5 *"
    assert moves_of("chess", deep, tmp_path, "a.pgn") == moves_of("chess", "e4 e5", tmp_path)


def test_a_bad_game_is_reported_and_the_rest_are_kept(tmp_path):
    (tmp_path / "a.pgn").write_text(
        '[Event "a"]\n\n1. e4 *\n\n[Event "b"]\n\n1. e4 e5\n2. Ke3 *\n\n[Event "c"]\n\n1. d4 *\n'
    )
    summary = imported("chess", [tmp_path / "a.pgn"], tmp_path / "data")
    (skip,) = summary["skipped"]
    assert (summary["games"], skip["line"]) == (2, 8) and "Ke3" in skip["why"]
    assert "missing.pgn" in refusal(FAILED, "import", "chess", tmp_path / "missing.pgn", "--out", tmp_path / "other")
    assert "there already" in refusal(
        FAILED, "export", tmp_path / "data", "--format", "pgn", "--out", tmp_path / "a.pgn"
    )
