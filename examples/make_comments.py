"""Writes comments.csv: three weeks of comments on an imaginary tea shop's app, with a bad update in the middle.

Every phrase is model-written. No real person said any of it.
"""

import csv
import random
from datetime import datetime, timedelta
from pathlib import Path

ZH = {
    "positive": "茶香很浓，好喝|配送好快，到手还是热的|店员态度特别好|新品太惊艳了|包装很用心，喜欢|"
    "甜度刚刚好，满意|会员价很划算|"
    "点单很方便，好评|珍珠又软又糯，太好吃了|每天一杯，心情都变好了|"
    "门店干净又舒服|比我想象的好喝多了|水果很新鲜，推荐|朋友都说不错",
    "neutral": "请问周末几点开门|乌龙茶有无糖的吗|新店在地铁三号口旁边|大杯是七百毫升|"
    "积分每年一月清零|外卖范围是三公里|"
    "这款含咖啡因吗|下周二上新品|发票在订单页面申请",
    "negative": "等了一个小时才送到，太慢了|奶茶洒了一半，差评|太甜了，难喝|又涨价了，不值|冰块比茶还多，失望|"
    "漏发了一杯，客服不理人|"
    "味道越来越差|排队太久，体验很差",
    "outage": "更新后一直闪退，太差了|更新完付款失败，钱却扣了，气死了|闪退三次，根本没法下单|退款到现在还没到，失望|"
    "新版本优惠券全没了，太坑了|付款页面一直卡死，垃圾更新|扣了两次钱，退款也没人管",
    "before": "|||说实话，|今天点的，|第二次买，|同事推荐的，|刚下班，|中午试了下，",
    "after": "|。|。|！|！！|～",
}
EN = {
    "positive": "the jasmine tea is lovely|delivery was quick and the driver was kind|ordering is so easy, love it|"
    "best oolong in town|great value with the member price|the new peach tea is delicious|friendly staff every time",
    "neutral": "what time do you open on Sunday|is there a sugar-free version|the new branch is next to the station|"
    "points expire in January|does this one contain caffeine",
    "negative": "my order arrived cold and late|way too sweet, could not finish it|half the cup was ice, disappointing|"
    "prices went up again and the tea got worse",
    "outage": "the app crashes at checkout since the update, awful|charged twice and still no refund|"
    "the update is terrible, payment fails every time|crashes on launch, useless update",
    "before": "|||Honestly, |Second order: |Tried it today, |Quick note, |Well, ",
    "after": "|.|.|!",
}
USUAL, OUTAGE = (58, 22, 20, 0), (26, 12, 14, 48)


def main() -> None:
    draw, rows = random.Random(7), []
    for day in range(21):
        weights = OUTAGE if day in (14, 15) else USUAL
        for _ in range(draw.randint(60, 80) + 50 * (weights is OUTAGE)):
            phrases = ZH if draw.random() < 0.6 else EN
            kind = draw.choices(("positive", "neutral", "negative", "outage"), weights)[0]
            parts = (kind,) if kind == "neutral" else ("before", kind, "after")
            text = "".join(draw.choice(phrases[part].split("|")) for part in parts)
            posted = datetime(2026, 3, 2, 8) + timedelta(days=day, seconds=draw.randrange(15 * 3600))
            rows.append((posted, text, int(draw.paretovariate(1.2)) - 1, draw.choice(("云叶 app", "云叶 shops"))))
    with Path(__file__).with_name("comments.csv").open("w", encoding="utf-8", newline="") as file:
        table = [(f"ex{1000 + number}", *row) for number, row in enumerate(sorted(rows))]
        csv.writer(file, lineterminator="\n").writerows(
            [("comment_id", "created_at", "text", "likes", "keyword"), *table]
        )


if __name__ == "__main__":
    main()
