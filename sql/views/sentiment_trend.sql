-- Sentiment of all comments, by day. A day without scored comments has no row.
SELECT
    s.day, scored,
    negative_share, negative_share_low, negative_share_high,
    neutral_share, neutral_share_low, neutral_share_high,
    positive_share, positive_share_low, positive_share_high,
    positive_share - negative_share AS net_sentiment,
    corrected, interval_kind, c.model_version, c.version_changed
FROM sentiment_shares AS s
JOIN calendar AS c ON c.day = s.day
WHERE period = 'day' AND source = '' AND topic = ''
