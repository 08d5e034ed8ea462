import pytest
import s3fs
from support import servers
from support.sites import comments

from moodvane.storage import Folder


@pytest.fixture
def bucket(monkeypatch):
    with servers.s3() as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        s3fs.S3FileSystem.clear_instance_cache()
        yield Folder("s3://bucket")


def test_inbox_lake_and_models_on_s3(bucket, new_site):
    local, remote, elsewhere = new_site(), new_site(), new_site()
    local("run", dump := local.write("a.csv", comments(120, days=4)))
    for site in (remote, elsewhere):
        site.configure("\n".join(f'{name} = "s3://bucket/{name}"' for name in ("inbox", "lake", "models")))
    assert remote("run")["files"] == 0
    bucket.write("inbox/deep/a.csv", dump.read_bytes())
    assert remote("run")["scored"] == 120
    assert elsewhere("run")["unchanged_files"] == 1
    assert remote.contents() == elsewhere.contents() == local.contents()
    assert not (remote.path / "lake").exists()
    with pytest.raises(FileExistsError):
        bucket.write("inbox/deep/a.csv", b"", replace=False)
