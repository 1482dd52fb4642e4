import errno

import pytest

import botcade
from botcade.core.errors import InputError
from botcade.core.files import read_text, replacing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "bot.json"
    target.write_text("old")
    with pytest.raises(InputError, match=r"bot\.json.*No space"), replacing(target) as draft:
        draft.write_text("half of the n")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_text_past_the_limit_or_not_utf8_is_refused(tmp_path):
    (tmp_path / "a").write_bytes(b"one\ncaf\xe9")
    with pytest.raises(InputError, match="line 2: not UTF-8"):
        read_text(tmp_path / "a")
    with pytest.raises(InputError, match="larger than the limit"):
        read_text(tmp_path / "a", limit=4)


def test_a_rules_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "my rulés.toml"
    path.write_bytes('\ufeff# зазор\r\nPreset = "Classic"\t\r\n\r\n  GAP\t= 120  \r\n'.encode())
    expected = botcade.make_game("flappy", rules="classic", gap=120).settings
    assert botcade.make_game("flappy", rules=path).settings == expected
    assert botcade.make_game("flappy", rules=path, set=["gap = 90"]).settings.gap == 90


def test_an_empty_rules_file_is_not_taken_for_the_defaults(tmp_path):
    (tmp_path / "rules.toml").touch()
    with pytest.raises(InputError, match="holds no settings"):
        botcade.make_game("flappy", rules=tmp_path / "rules.toml")
