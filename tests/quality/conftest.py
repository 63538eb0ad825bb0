import pytest


@pytest.fixture(autouse=True)
def _only_checking_stages(checking_project):
    """These tests read no table of a later stage."""
