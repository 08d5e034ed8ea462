-- Is the mood falling? The negative share by day, with its interval.
SELECT day, scored, negative_share, negative_share_low, negative_share_high
FROM sentiment_trend
WHERE day BETWEEN :first AND :last
ORDER BY day;
