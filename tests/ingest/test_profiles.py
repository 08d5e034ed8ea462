"""Model-written rows in the shape that each tool writes. All were posted at 2024-05-01 18:00 Beijing time."""

import json
from collections import Counter

import pytest
from pydantic import ValidationError

from moodvane.errors import MoodvaneError
from moodvane.ingest.options import ReadOptions
from moodvane.ingest.preview import preview
from moodvane.ingest.profiles import Profile, builtin_profiles

EPOCH, BEIJING, UTC = 1714557600, "2024-05-01 18:00", "2024-05-01 10:00:00"
ISO, RAW = "2024-05-01T10:00:00.000Z", "Wed May 01 18:00:00 +0800 2024"
ID = "5029384756102938"
MEDIA = {"comment_id": ID, "content": "好", "creator_hash": "ab12", "last_modify_ts": 1714600000000}
TWEET = {"id": ID, "text": "好", "created_at": ISO, "author_id": "12"}
PACKED = "转发理由: 好\n原始用户: 某店\n转发内容: 新品上市"

SHAPES = {
    "mediacrawler-xhs": MEDIA | {"create_time": EPOCH * 1000, "note_id": "n", "parent_comment_id": 0},
    "mediacrawler-douyin": MEDIA | {"create_time": EPOCH, "aweme_id": "7", "parent_comment_id": "0"},
    "mediacrawler-kuaishou": MEDIA | {"create_time": EPOCH * 1000, "video_id": "v"},
    "mediacrawler-bilibili": MEDIA | {"create_time": EPOCH, "video_id": "9", "parent_comment_id": "0"},
    "mediacrawler-weibo": MEDIA
    | {"create_time": EPOCH + 8 * 3600, "create_date_time": f"{BEIJING}:00+08:00", "note_id": "5"},
    "mediacrawler-tieba": MEDIA | {"publish_time": BEIJING, "note_id": "8", "tieba_name": "茶"},
    "mediacrawler-zhihu": MEDIA | {"publish_time": EPOCH, "content_id": "3", "content_type": "answer"},
    "weibo-search": {"id": ID, "bid": "Oc1", "user_id": "12", "微博正文": "好", "话题": "茶,奶", "发布时间": BEIJING},
    "weibospider": {"微博id": "Oc1xYz9Ab", "微博正文": PACKED, "是否为原创微博": "False", "发布时间": BEIJING},
    "weibospider-json": {"id": "Oc1", "content": PACKED, "publish_time": BEIJING, "up_num": 1, "retweet_num": 0},
    "weibo-crawler": {"id": f"{ID}\t", "bid": "Oc1", "正文": "好", "日期": "2024-05-01T18:00:00", "源微博正文": "新品"},
    "weibo-crawler-json": {
        "id": int(ID),
        "text": "好",
        "created_at": BEIJING,
        "screen_name": "a",
        "attitudes_count": 1,
    },
    "weibo-crawler-comments": {"id": ID, "text": "好", "created_at": RAW, "weibo_id": "5", "user_screen_name": "a"},
    "nghuyong-weibospider-comments": {
        "_id": int(ID),
        "content": "好",
        "created_at": BEIJING,
        "comment_user": {"_id": "1"},
    },
    "nghuyong-weibospider-posts": {"_id": ID, "content": "好", "created_at": BEIJING, "mblogid": "Oc1"},
    "reddit": {"id": "l2abc9x", "body": "好", "created_utc": str(EPOCH), "score": None, "author": "[deleted]"},
    "reddit-posts": {"id": "1chabc", "title": "好", "selftext": "[removed]", "created_utc": EPOCH},
    "twitter-v1": {
        "id": 5.029e15,
        "id_str": ID,
        "text": "…",
        "extended_tweet": {"full_text": "好"},
        "created_at": RAW,
        "user": {"screen_name": "a"},
    },
    "twitter-v2": TWEET | {"public_metrics": {"like_count": 1}, "conversation_id": ID},
    "twitter-v2-short": TWEET | {"edit_history_tweet_ids": [ID]},
    "twarc-csv": TWEET | {"public_metrics.like_count": 1, "conversation_id": ID},
    "youtube-comment-downloader": {
        "cid": "Ugx.1",
        "text": "好",
        "time": "2 hours ago",
        "time_parsed": EPOCH + 0.5,
        "votes": "1.2K",
    },
    "yt-dlp": {
        "id": "Ugx",
        "text": "好",
        "timestamp": EPOCH,
        "_time_text": "2 days ago",
        "parent": "root",
        "author": "a",
    },
    "google-play": {
        "reviewId": "gp:A",
        "content": "好",
        "score": 5,
        "at": UTC,
        "replyContent": "Thanks",
        "repliedAt": UTC,
    },
    "google-play-console": {
        "Package Name": "a.b",
        "Review Text": "好",
        "Review Submit Millis Since Epoch": EPOCH * 1000,
    },
    "amazon": {"title": "", "text": "好", "timestamp": EPOCH * 1000, "user_id": "AG", "asin": "B0", "helpful_vote": 0},
    "amazon-2018": {
        "reviewerID": "AG",
        "asin": "B0",
        "reviewText": "好",
        "unixReviewTime": EPOCH,
        "reviewTime": "05 1, 2024",
    },
    "yelp": {"review_id": "KU_O5", "user_id": "mh", "business_id": "XQ", "text": "好", "date": UTC, "useful": 0},
}


def test_every_profile_has_a_shape():
    assert set(SHAPES) == {name for name, profile in builtin_profiles().items() if not profile.ignore}


@pytest.mark.parametrize("name", SHAPES)
def test_each_tool_is_recognised_and_read(dumps, name):
    record = SHAPES[name]
    flat = not any(isinstance(value, dict | list) for value in record.values())
    for file in ["a.csv"] * flat + ["a.jsonl"] * (name != "twarc-csv"):
        result = dumps.read([record], file, home_timezone="UTC")
        assert (result["text"], result.times, result["source"]) == (["好"], [UTC], [builtin_profiles()[name].source])
        assert preview(str(dumps.folder / file), ReadOptions(), {})[0]["profile"] == name


def test_the_users_zone_and_source_beat_the_profiles(dumps):
    result = dumps.read([SHAPES["weibo-search"]], source_timezone="UTC", source="mine")
    assert (result.times, result["source"]) == ([f"{BEIJING}:00"], ["mine"])


def test_weibo_searchs_keyword_is_in_the_path(dumps):
    assert dumps.read([SHAPES["weibo-search"]], "结果文件/奶茶/奶茶.csv")["topic"] == ["奶茶"]
    assert dumps.read([SHAPES["weibo-search"]])["topic"] == [None]


def test_mediacrawlers_posts_are_passed_over_with_a_note(dumps):
    post = {"note_id": "n", "title": "新品", "desc": "上市", "time": EPOCH, "last_modify_ts": 1, "source_keyword": "茶"}
    for file in ("search_contents.csv", "search_contents.jsonl"):
        result = dumps.read([post], file)
        assert result["text"] == [] and "mediacrawler-posts" in result.notes[0]


def test_twarc_csv_newlines_and_retweets(dumps):
    base = SHAPES["twarc-csv"] | {"referenced_tweets.retweeted.id": ""}
    rows = [base | {"text": r"one\ntwo"}, base | {"id": "7", "text": "theirs", "referenced_tweets.retweeted.id": "5"}]
    assert dumps.read(rows)["text"] == ["one\ntwo", "RT @user: theirs"]


def test_amazons_title_comes_before_the_text(dumps):
    assert dumps.read([SHAPES["amazon"] | {"title": "Broke"}], "a.jsonl")["text"] == ["Broke\n好"]


def test_a_video_file_gives_its_comments_and_spreads_the_old_ones(dumps):
    comments = [SHAPES["yt-dlp"] | {"id": f"Ugx{n}", "_time_text": "1 year ago"} for n in range(300)]
    video = {"id": "dQw", "title": "Tea", "timestamp": EPOCH, "formats": [{"url": "u"}], "comments": comments}
    result = dumps.read(json.dumps(video), "tea.info.json")
    assert result["time_is_estimate"] == [True] * 300
    assert max(Counter(time[:10] for time in result.times).values()) < 8


def test_a_users_own_profile(dumps):
    own = Profile.model_validate(
        {"source": "shop", "text": "said", "time": "on", "id": "k", "unique_ids": True, "timezone": "Asia/Shanghai"}
        | {"date_order": "dmy", "replace": [["^Buyer: ", ""]]}
    )
    for file in ("a.csv", "a.jsonl"):
        result = dumps.read([{"k": 1, "said": "Buyer: 好", "on": "01/05/2024 18:00"}], file, {"shop": own})
        assert (result["source"], result["comment_id"], result["text"], result.times) == (
            ["shop"],
            ["1"],
            ["好"],
            [UTC],
        )


def test_a_profile_asked_for_must_exist_and_fit(dumps):
    with pytest.raises(MoodvaneError, match="no profile 'redit'"):
        dumps.read([SHAPES["yelp"]], profile="redit")
    with pytest.raises(MoodvaneError, match="no text column body"):
        dumps.read([SHAPES["yelp"]], profile="reddit")


@pytest.mark.parametrize(
    "bad",
    [{"txt": "a"}, {"timezone": "Mars"}, {"replace": [["(", ""]]}, {"replace": [["a", r"\1"]]}, {"topic_in_path": "a"}],
)
def test_a_bad_profile_is_refused(bad):
    with pytest.raises(ValidationError):
        Profile.model_validate(bad)
