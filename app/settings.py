"""Every setting, each read from the environment variable `TAMIZ_` + its name."""

from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    IPvAnyNetwork,
    SecretStr,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.domain.choices import DEFAULT_ENCODER, EncoderMode
from app.home import data_dir
from core.features.random_indexing import RandomIndexing, Variant

_COMMA_SEPARATED = BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v)


def _absolute_if_folder(model: str) -> str:
    folder = Path(model).expanduser()
    return str(folder.absolute()) if folder.is_dir() else model


def _smtp_url(url: SecretStr) -> SecretStr:
    parts = urlsplit(url.get_secret_value())
    if parts.scheme not in ("smtp", "smtps") or not parts.hostname or parts.port == 0:
        raise ValueError("give smtp://HOST:PORT or smtps://HOST:PORT, perhaps with USER:PASSWORD@")
    return url


class Settings(BaseSettings):
    """docs/settings.md says what each one does."""

    model_config = SettingsConfigDict(env_prefix="TAMIZ_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=data_dir)
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    secret_key: SecretStr | None = Field(None, min_length=32)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["auto", "json", "text"] = "auto"
    metrics_key: SecretStr | None = Field(None, min_length=16)
    secrets_dir: Path | None = None

    nats_url: SecretStr = SecretStr("nats://127.0.0.1:4222")
    nats_prefix: str = Field("tamiz", pattern=r"^[A-Za-z0-9_-]{1,64}$")

    encoder: EncoderMode = "auto"
    encoder_model: Annotated[str, AfterValidator(_absolute_if_folder)] = DEFAULT_ENCODER

    indexing_variant: Variant = RandomIndexing.variant
    indexing_subtract_mean: bool = RandomIndexing.subtract_mean
    indexing_dimension: int = RandomIndexing.dimension
    indexing_nonzeros: int = RandomIndexing.nonzeros
    indexing_window: int = RandomIndexing.window
    indexing_iterations: int = RandomIndexing.iterations
    indexing_max_terms: int = RandomIndexing.max_terms

    requests_in_flight: int = Field(256, ge=1)
    user_requests_per_minute: int = Field(6000, ge=1)
    user_concurrent_requests: int = Field(2, ge=1)
    user_profiles: int = Field(1000, ge=1)
    user_streams: int = Field(100, ge=1)
    user_sources: int = Field(1000, ge=1)
    user_megabytes: float = Field(2000, gt=0)
    user_text_megabytes: float = Field(50, gt=0)
    user_jobs: int = Field(10, ge=1)
    cache_megabytes: int = Field(500, ge=1)
    retention_days: float | None = Field(None, gt=0)

    public_url: HttpUrl | None = None
    smtp_url: Annotated[SecretStr, AfterValidator(_smtp_url)] | None = None
    mail_from: str | None = Field(None, pattern=r"^[^\r\n]+@[^\r\n]+$")
    allowed_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, _COMMA_SEPARATED] = ()
    outbound_seconds: float = Field(20, gt=0, le=600)
    feed_megabytes: int = Field(16, ge=1)
    event_streams: int = Field(500, ge=1)
    user_event_streams: int = Field(20, ge=1)

    @property
    def indexing(self) -> RandomIndexing:
        chosen = {name: value for name, value in self if name.startswith("indexing_")}
        return RandomIndexing(**{name.removeprefix("indexing_"): value for name, value in chosen.items()})

    @model_validator(mode="after")
    def _check_indexing(self) -> Self:
        try:
            _ = self.indexing
        except ValueError as error:
            raise ValueError(f"TAMIZ_INDEXING_*: {error}") from error
        return self

    @model_validator(mode="after")
    def _check_mail(self) -> Self:
        # Without a public URL, a request's Host header would choose where a mail's links lead.
        if self.smtp_url and not (self.mail_from and self.public_url):
            raise ValueError(
                "TAMIZ_SMTP_URL needs TAMIZ_MAIL_FROM, and TAMIZ_PUBLIC_URL for the links in mails"
            )
        return self

    @property
    def database(self) -> str:
        if self.database_url is None:
            return f"sqlite:///{self.data_dir / 'tamiz.db'}"
        return self.database_url.get_secret_value()

    @property
    def sqlite_file(self) -> Path | None:
        scheme, _, path = self.database.partition(":///")
        return Path(path) if scheme == "sqlite" else None
