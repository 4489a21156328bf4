import pytest


@pytest.fixture
def ana(api):
    return api.with_key("user", user="ana")


@pytest.fixture
def bo(api):
    return api.with_key("user", user="bo")
