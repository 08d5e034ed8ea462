-- Sentiment of all comments, by month. A month is named after its first day.
SELECT
    day AS month, scored,
    negative_share, negative_share_low, negative_share_high,
    neutral_share, neutral_share_low, neutral_share_high,
    positive_share, positive_share_low, positive_share_high,
    positive_share - negative_share AS net_sentiment,
    corrected, interval_kind
FROM sentiment_shares
WHERE period = 'month' AND source = '' AND topic = ''
