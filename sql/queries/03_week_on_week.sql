-- How did each week differ from the week before it that has data?
SELECT week, scored, net_sentiment, net_sentiment - LAG(net_sentiment) OVER (ORDER BY week) AS difference
FROM sentiment_weekly
ORDER BY week;
