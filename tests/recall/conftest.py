import pytest


@pytest.fixture(params=[1, pytest.param(20, marks=pytest.mark.full)], ids="{} seeds".format)
def seeds(request):
    return range(request.param)
