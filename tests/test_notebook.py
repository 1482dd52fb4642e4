"""Results that show themselves."""

import html

import botcade


def test_a_training_result_shows_its_report(tmp_path):
    result = botcade.train("flappy", gap=150, generations=2, out=tmp_path)
    assert html.escape(result.report.read_text()) in result._repr_html_()


def test_a_replay_shows_a_clip(tmp_path):
    botcade.record("flappy", "evolved", max_steps=30).save(tmp_path / "flight.json")
    assert "data:image/gif" in botcade.load_replay(tmp_path / "flight.json")._repr_html_()


def test_a_verdict_shows_its_level_and_a_files_name_stays_text(tmp_path):
    level = tmp_path / "<script>&.txt"
    level.write_text("--------\n--------\nXXXXXXXX\n")
    verdict = botcade.check("platformer", level)
    page = html.unescape(verdict._repr_html_())
    assert "data:image/png" in page and "&lt;script&gt;" in page and "<script>" not in page
    assert "data:image/gif" in verdict.replay._repr_html_()
