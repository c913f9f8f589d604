import sys

from tests.support.world import ROOT, Clone, new_repository


def test_the_benchmark_counts_each_kind_of_outcome(tmp_path):
    clone = new_repository(tmp_path / "tiny", files=None)
    clone.write(
        "a.py", "def kept():\n    pass\ndef edited():\n    pass\ndef moved():\n    return\n"
    )
    clone.write("b.py", "def untouched():\n    pass\n")
    clone.commit()
    clone.write("a.py", "def kept():\n    pass\ndef edited():\n    pass\n    pass\n")
    clone.write("c.py", "def moved():\n    return\n")
    clone.commit()
    table = Clone(ROOT).call(sys.executable, "-m", "tests.bench.freshness", clone.path).stdout
    assert table.splitlines()[2] == "| tiny | 1 | 0 | 3 | 0 (0.00%) | 2 (66.67%) |"
