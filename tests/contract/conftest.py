import pytest

from cluster import running_cluster, script


@pytest.fixture(scope="package")
def servers(tmp_path_factory):
    """Redis and S3, with no pagemill process on them."""
    if missing := script.missing_programs():
        pytest.skip(f"needs {' and '.join(missing)}")
    with running_cluster(tmp_path_factory.mktemp("servers"), "redis", "seaweed", "s3") as running:
        yield running
