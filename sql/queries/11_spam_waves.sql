-- Was it people, or a campaign? Days on which over a given share of the comments were copy-pasted.
SELECT q.day, q.copied_share, q.most_copies, t.negative_share
FROM quality_daily AS q
JOIN sentiment_trend AS t ON t.day = q.day
WHERE q.copied_share > :share
ORDER BY q.day;
