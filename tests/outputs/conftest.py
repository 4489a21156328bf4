from tests.sources.conftest import api

__all__ = ["api"]
