"""`simul costs`, and the page that it prints."""

import re

from program import MISTYPED, REPOSITORY, refusal, report, text

# These name ports, or are not operations on values.
NOT_COSTED = {"input", "output", "strided_input", "strided_output", "output_levels", "output_ragged", "update", "call"}


def test_the_page_is_current() -> None:
    page = (REPOSITORY / "docs/costs.md").read_text()
    assert page == text("costs", "--markdown"), "run: simul costs --markdown > docs/costs.md"


def test_every_operation_is_in_one_row() -> None:
    headers = [REPOSITORY / f"tensor/include/simul/{name}.h" for name in ["tensor", "functions", "ragged"]]
    declared = {name for header in headers for name in re.findall(r"#define tn_(\w+)\(", header.read_text())}
    listed = " ".join(re.findall(r"^\| \w+ \| `(.*?)`", text("costs", "--markdown"), re.MULTILINE)).split()
    assert sorted(listed) == sorted(declared - NOT_COSTED)


def test_the_named_operations_are_measured() -> None:
    found = report("costs", "Scan", "keep", "--cells", "200k", "--seconds", 0.001)["ops"]
    assert [(row["name"], row["time"], row["space"]) for row in found] == [("keep", "n", "n"), ("scan", "n", "n")]
    for row in found:
        assert row["peak_bytes"] == row["predicted_peak_bytes"] > 0
        assert min(row["bytes_per_second"], row["seconds"], row["predicted_seconds"], row["growth"]) > 0


def test_a_wrong_name_or_size_is_refused() -> None:
    assert "there is no operation 'sort'" in refusal(MISTYPED, "costs", "sort")
    assert "--cells" in refusal(MISTYPED, "costs", "--cells", 5)
