-- Daily shares when each comment counts once, and once more for each of its likes.
SELECT
    day, scored,
    liked_negative_share AS negative_share,
    liked_neutral_share AS neutral_share,
    liked_positive_share AS positive_share,
    liked_positive_share - liked_negative_share AS net_sentiment
FROM sentiment_shares
WHERE period = 'day' AND source = '' AND topic = ''
