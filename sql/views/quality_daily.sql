-- Signs that a day's trend deserves less trust: new words, an unsure model, skipped comments, a wave of copies.
SELECT
    v.day,
    SUM(comments) AS comments,
    SUM(scored) AS scored,
    1e0 * SUM(comments - scored) / SUM(comments) AS skipped_share,
    1e0 * SUM(unknown_words) / NULLIF(SUM(words), 0) AS unknown_word_rate,
    SUM(confidence_sum) / NULLIF(SUM(scored), 0) AS mean_confidence,
    1e0 * c.copied / NULLIF(SUM(scored), 0) AS copied_share,
    c.most_copies
FROM volume_daily AS v
JOIN copied_daily AS c ON c.day = v.day
GROUP BY v.day, c.copied, c.most_copies
