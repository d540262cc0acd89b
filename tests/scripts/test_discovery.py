import subprocess

import pytest

from loo_advisor.core.errors import AdvisorError
from loo_advisor.scripts.discovery import find_scripts, is_excluded


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def found(folder, root, exclude=()):
    return [path.relative_to(root).as_posix() for path in find_scripts(folder, exclude, root)]


@pytest.mark.parametrize("folder", [".", "src", "src/deep"])
def test_gitignore_files_are_read_as_git_reads_them(tmp_path, folder):
    names = ["a.py", "top.py", "n.ipynb", "x_old.py", "keep_old.py", "build/b.py", "local.py"]
    write(tmp_path, {f"{place}/{name}": "" for place in (".", "src", "src/deep") for name in names})
    write(
        tmp_path,
        {".gitignore": "/top.py\n*_old.py\nbuild/\n!\nsrc/deep/a.py\n", "src/.gitignore": "!keep_old.py\n/local.py"},
    )
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore", folder]
    by_git = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout.split()
    assert sorted(found(tmp_path / folder, tmp_path)) == sorted(name for name in by_git if "gitignore" not in name)


def test_environments_checkpoints_and_linked_folders_are_skipped(tmp_path):
    write(
        tmp_path,
        dict.fromkeys(["b.py", "a.ipynb", "t.csv", "e/pyvenv.cfg", "e/x.py", ".ipynb_checkpoints/a.ipynb"], ""),
    )
    (tmp_path / "loop").symlink_to(tmp_path)
    assert found(tmp_path, tmp_path) == ["a.ipynb", "b.py"]


def test_exclude_is_relative_to_the_root(tmp_path):
    write(tmp_path, dict.fromkeys(["old/a.py", "src/old/a.py", "src/b.ipynb"], ""))
    exclude = ["/old", "*.ipynb"]
    assert found(tmp_path, tmp_path, exclude) == found(tmp_path / "src", tmp_path, exclude) == ["src/old/a.py"]
    assert is_excluded(tmp_path / "old/a.py", exclude, tmp_path)
    assert not is_excluded(tmp_path / "src/old/a.py", exclude, tmp_path)
    assert not is_excluded(tmp_path.parent / "elsewhere.ipynb", exclude, tmp_path)


def test_a_malformed_exclude_is_an_error(tmp_path):
    with pytest.raises(AdvisorError, match="pattern"):
        find_scripts(tmp_path, ["!"], tmp_path)
