-- Since when? The last day on which the seven-day negative share was still under a given share.
SELECT MAX(day) AS day
FROM sentiment_rolling
WHERE negative_share < :share;
