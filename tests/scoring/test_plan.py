import pytest
from support.sites import comments

from moodvane.lake import staging
from moodvane.lake.manifest import Manifest
from moodvane.scoring import plan as planning
from moodvane.scoring.model import TextModel
from moodvane.scoring.model_info import shipped_path


@pytest.fixture(scope="module")
def other_model(tmp_path_factory):
    model = TextModel.load(shipped_path("zh"))
    model.name = "other"
    model.save(folder := tmp_path_factory.mktemp("models") / "other", half=True)
    return folder


def shard_sizes(site, **options):
    segments = {segment.name: segment for segment in Manifest.load(site.home.lake).segments.values()}
    shards = planning.make_plan(site.home, **options).shards
    return [sum(len(range(*segments[file.segment].span(file.first, file.last))) for file in shard) for shard in shards]


def test_a_huge_day_is_split_and_tiny_days_are_grouped(site, monkeypatch):
    monkeypatch.setattr(staging, "SEGMENT_ROWS", 100)
    site("ingest", site.write("a.csv", comments(2000) + comments(1000, "2020-01-01", 1000, seed=1)))
    sizes = shard_sizes(site, shard_comments=500)
    assert (len(sizes), sum(sizes)) == (6, 3000)
    assert max(sizes) <= 1.2 * min(sizes)
    assert len(shard_sizes(site, shard_comments=1)) == planning.MOST_SHARDS


def test_shards_add_up_to_a_run_and_keep_their_plans_models(new_site, other_model):
    site, whole = new_site(), new_site()
    whole("run", dump := site.write("a.csv", comments(300, days=10)))
    site("ingest", dump)
    plan = site("plan", "--shard-size", 100)
    site("score", "--plan", plan["plan"], "--shard", 0)
    assert 0 < len(site("publish")["published_days"]) < 10
    site("models", "promote", other_model)
    counts = [site("score", "--plan", plan["plan"], "--shard", shard)["comments"] for shard in range(plan["shards"])]
    assert counts[0] == 0 < min(counts[1:])
    site("publish")
    assert site.contents() == pytest.approx(whole.contents(), abs=1e-5)


def test_backfill_takes_both_ends_and_leaves_the_rest_pending(site):
    account = site("backfill", site.write("a.csv", comments(50, days=5)), "--from", "2024-05-02", "--to", "2024-05-04")
    assert (account["scored"], account["pending"]) == (30, 20)
    assert list(site.per_day()) == ["2024-05-02", "2024-05-03", "2024-05-04"]
    assert site("status", exit_code=1)["pending_days"] == ["2024-05-01", "2024-05-05"]
    assert site("run")["caught_up"] == 20


def test_promotion_shows_in_the_trend_until_history_is_rescored(site, other_model):
    site("run", site.write("a.csv", comments(60, days=3)))
    version = site("models", "promote", other_model)["promoted"]
    site("run", site.write("b.csv", comments(40, "2024-05-04", 2, seed=1)))
    assert site.column("SELECT version_changed FROM sentiment_trend ORDER BY day") == [0, 0, 0, 1, 0]
    rescore = "backfill", "--from", "2024-05-01", "--to", "2024-05-05", "--rescore"
    assert site(*rescore)["caught_up"] == 60
    assert site(*rescore)["caught_up"] == 0
    assert site.column("SELECT SUM(version_changed) FROM sentiment_trend") == [0]
    assert site.column("SELECT DISTINCT model_version FROM comments WHERE language = 'zh'") == [version]
    assert site.column("SELECT SUM(scored) FROM label_daily WHERE label = 'negative'") == [100]
    assert site("models", "rollback")["rolled_back"] == version
    assert [row["in_use"] for row in site("models", "list") if row["version"] == version] == [[]]
