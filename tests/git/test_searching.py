import pytest


@pytest.mark.parametrize("most_read_here", [0, 200])
def test_text_is_found_in_committed_changed_and_new_files(repo, monkeypatch, most_read_here):
    monkeypatch.setattr("devtwin.git.worktree._MOST_READ_HERE", most_read_here)
    for name, text in {"kept.py": "née", "gone.py": "née", "edited.py": ""}.items():
        repo.write(name, text)
    repo.write(".gitignore", "ignored.py\n")
    repo.commit()
    (repo.path / "gone.py").unlink()
    for name in ("edited.py", "new/deep.py", "ignored.py", "other.txt"):
        repo.write(name, "née")
    found = repo.store().worktree.files_containing("née", ["*.py"])
    assert found == ["edited.py", "kept.py", "new/deep.py"]
