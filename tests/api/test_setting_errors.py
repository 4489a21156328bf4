import pytest

from app.process import read_settings


@pytest.mark.parametrize(
    ("name", "value", "start"),
    [
        ("SMTP_URL", "smtp://127.0.0.1:25", "TAMIZ_SMTP_URL needs TAMIZ_MAIL_FROM"),
        ("INDEXING_WINDOW", "-1", r"TAMIZ_INDEXING_\*: window is -1"),
        ("USER_JOBS", "0", "TAMIZ_USER_JOBS: "),
    ],
)
def test_a_bad_setting_is_named(tmp_path, monkeypatch, name, value, start):
    monkeypatch.setenv("TAMIZ_DATA_DIR", str(tmp_path))
    monkeypatch.setenv(f"TAMIZ_{name}", value)
    with pytest.raises(SystemExit, match=f"^{start}"):
        read_settings()
