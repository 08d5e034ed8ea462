-- What are the most liked negative comments of a day?
SELECT source, comment_id, likes, text
FROM comments
WHERE day = :day AND sentiment = 'negative'
ORDER BY COALESCE(likes, 0) DESC, sentiment_negative DESC, comment_id
LIMIT 20;
