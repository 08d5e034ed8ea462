-- Do readers like the negative comments more than the others? A positive gap says so.
SELECT t.day, t.negative_share, l.negative_share AS liked_negative_share, l.negative_share - t.negative_share AS gap
FROM sentiment_trend AS t
JOIN liked_trend AS l ON l.day = t.day
WHERE t.day BETWEEN :first AND :last
ORDER BY t.day;
