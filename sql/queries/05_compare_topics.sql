-- Which topic fares worst over a range of days?
SELECT topic, SUM(scored) AS scored, SUM(scored * negative_share) / SUM(scored) AS negative_share
FROM topic_trend
WHERE day BETWEEN :first AND :last
GROUP BY topic
ORDER BY 3 DESC, topic;
