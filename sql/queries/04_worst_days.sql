-- Which days were worst? Ranked by the interval's low end, so that a tiny day cannot win by chance.
SELECT day, scored, negative_share, negative_share_low
FROM sentiment_trend
ORDER BY negative_share_low DESC, day
LIMIT 10;
