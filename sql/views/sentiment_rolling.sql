-- Shares over the seven calendar days that end on each day, weighted by each day's comments.
SELECT
    s.day,
    SUM(scored) OVER seven AS scored,
    SUM(scored * negative_share) OVER seven / SUM(scored) OVER seven AS negative_share,
    SUM(scored * neutral_share) OVER seven / SUM(scored) OVER seven AS neutral_share,
    SUM(scored * positive_share) OVER seven / SUM(scored) OVER seven AS positive_share,
    SUM(scored * (positive_share - negative_share)) OVER seven / SUM(scored) OVER seven AS net_sentiment
FROM sentiment_shares AS s
JOIN calendar AS c ON c.day = s.day
WHERE period = 'day' AND source = '' AND topic = ''
WINDOW seven AS (ORDER BY c.day_number RANGE BETWEEN 6 PRECEDING AND CURRENT ROW)
