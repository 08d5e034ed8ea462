-- Do the platforms agree, month by month?
SELECT day AS month, source, scored, positive_share - negative_share AS net_sentiment
FROM sentiment_shares
WHERE period = 'month' AND source <> ''
ORDER BY day, source;
