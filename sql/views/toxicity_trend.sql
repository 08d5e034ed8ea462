-- Toxicity by day and label. Chinese comments count towards `toxic` only, so `scored` differs between labels.
SELECT
    l.day, c.week, c.month, label,
    SUM(scored) AS scored,
    SUM(predicted) AS flagged,
    1e0 * SUM(predicted) / SUM(scored) AS share,
    SUM(probability_sum) / SUM(scored) AS mean_probability
FROM label_daily AS l
JOIN calendar AS c ON c.day = l.day
WHERE task = 'toxicity'
GROUP BY l.day, c.week, c.month, label
