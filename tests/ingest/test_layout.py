import pytest

from moodvane.errors import MoodvaneError

ID, TIME = "4820628001264602", "2024-05-01 10:00:00"


@pytest.mark.parametrize(
    "header",
    [
        "comment_id,user_id,content,create_time,like_count",
        "Review ID,Reviewer Name,Review Text,Review Date,Thumbs Up",
        "评论ID,用户ID,评论内容,评论时间,点赞数",
        "rpid,mid,message,ctime,like",
        "微博id,发布人账号,微博中文内容,微博发布时间,赞",
        "id,snippet.authorDisplayName,snippet.textOriginal,snippet.publishedAt,snippet.likeCount",
    ],
)
def test_usual_names(dumps, header):
    result = dumps.read(f"{header}\n{ID},5550123456,好,{TIME},3\n")
    assert (result["comment_id"], result["text"], result.times, result["likes"]) == ([ID], ["好"], [TIME], [3])


@pytest.mark.parametrize("name", ["user_id", "uid", "用户id", "mid", "author_id", "video_id", "微博id", "tweet_id"])
def test_a_users_or_posts_id_is_never_the_comments(dumps, name):
    result = dumps.read(f"{name},评论内容,时间\n{ID},好,{TIME}\n{ID},差,{TIME}\n")
    assert (result["original_id"], len(result.keys)) == ([None, None], 2)


def test_a_comment_beats_the_post_beside_it(dumps):
    result = dumps.read(f"微博id,微博正文,发布时间,评论内容,评论时间\n{ID},新品上市,2024-04-01 08:00,好,{TIME}Z\n")
    assert (result["text"], result.times, result["original_id"]) == (["好"], [TIME], [None])


def test_columns_that_fit_equally_are_asked_about(dumps):
    content = f"text,content,date\na,b,{TIME}\n"
    with pytest.raises(MoodvaneError, match=r"'text' and 'content'.*--text-column"):
        dumps.read(content)
    assert dumps.read(content, text_column="Content")["text"] == ["b"]


def test_two_general_times_on_different_days_are_asked_about(dumps):
    assert dumps.read("text,date,timestamp\n好,2024-05-01,1714557600\n").times == [TIME]
    with pytest.raises(MoodvaneError, match=r"'timestamp' and 'date'.*--time-column"):
        dumps.read("text,date,timestamp\n好,2023-01-01,1714557600\n")


def test_a_file_of_counts_has_no_text(dumps):
    with pytest.raises(MoodvaneError, match="no text column"):
        dumps.read("标题,评论,时间\n" + f"新品,12,{TIME}\n" * 10)


def test_a_count_is_not_the_text(dumps):
    assert dumps.read(f"正文,评论,时间\n好,12,{TIME}\n")["text"] == ["好"]


@pytest.mark.parametrize(
    "content",
    [
        "date,time,text\n2024-05-01,10:00,好\n",
        "日期,时间,内容\n2024/5/1,2024/5/1 10:00,好\n",
        "created_at,date,time,tweet\n2024-05-01 10:00:00,2024-05-01,10:00:00,好\n",
    ],
)
def test_a_date_beside_a_time(dumps, content):
    assert dumps.read(content).times == [TIME]


def test_a_column_that_says_utc_is_utc(dumps):
    assert dumps.read(f"text,Date (UTC)\n好,{TIME}\n", source_timezone="Asia/Shanghai").times == [TIME]


def test_unusual_names_are_given_by_option(dumps):
    content = f"Export\nk,who,said,on,n,about\n{ID},ann,好,{TIME},3,tea\n"
    columns = {"id": "k", "author": "who", "text": "said", "time": "on", "likes": "n", "topic": "about"}
    result = dumps.read(content, **{f"{role}_column": name for role, name in columns.items()})
    assert (result["comment_id"], result["likes"], result["topic"]) == ([ID], [3], ["tea"])
    with pytest.raises(MoodvaneError, match="no text column among k, who, said"):
        dumps.read(content)
    with pytest.raises(MoodvaneError, match=r"no column 'sayd'.*--text-column"):
        dumps.read(content, text_column="sayd")


def test_a_missing_header_is_named(dumps):
    with pytest.raises(MoodvaneError, match="no header row"):
        dumps.read(f"{ID},ann,好,{TIME}\n")


def test_no_time_column_points_to_predict(dumps):
    with pytest.raises(MoodvaneError, match=r"--time-column.*moodvane predict"):
        dumps.read("id,text\n1,好\n")


def test_like_counts_as_sites_show_them(dumps):
    counts = {"12": 12, "-3": -3, "7.0": 7, "1,234": 1234, "1.234": 1234, "1 234": 1234, "1.2K": 1200, "3万+": 30_000}
    counts |= {"1.5亿": 150_000_000, "１２": 12, "1.2e+03": 1200, "赞": None, "": None, "inf": None, "9" * 30: None}
    assert dumps.read([{"text": "好", "time": TIME, "likes": likes} for likes in counts])["likes"] == [*counts.values()]
