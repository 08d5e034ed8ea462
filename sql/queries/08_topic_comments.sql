-- Who said so? A day's comments on one topic, the most negative first.
SELECT c.comment_id, c.sentiment, c.sentiment_negative, c.text
FROM comments AS c
JOIN comment_topics AS t ON t.row_id = c.row_id
WHERE c.day = :day AND t.topic = :topic AND c.skip_reason IS NULL
ORDER BY c.sentiment_negative DESC, c.comment_id
LIMIT 50;
