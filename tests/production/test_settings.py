from app.process import read_settings
from tests.services import ADMIN_KEY

METRICS_KEY = "test-metrics-key-0123456789"


def test_settings_come_from_secret_files_unless_the_environment_gives_them(tmp_path, monkeypatch):
    for name in "metrics_key", "admin_key":
        (tmp_path / f"tamiz_{name}").write_text(f"{METRICS_KEY}\n")
    for name, value in {"DATA_DIR": tmp_path, "SECRETS_DIR": tmp_path, "ADMIN_KEY": ADMIN_KEY}.items():
        monkeypatch.setenv(f"TAMIZ_{name}", str(value))
    settings = read_settings()
    assert settings.metrics_key.get_secret_value() == METRICS_KEY
    assert settings.admin_key.get_secret_value() == ADMIN_KEY
