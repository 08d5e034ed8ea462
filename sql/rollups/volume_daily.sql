INSERT INTO volume_daily (day, source, comments, scored, words, unknown_words, confidence_sum)
SELECT day, source, SUM(comments), SUM(scored), SUM(words), SUM(unknown_words), SUM(confidence_sum)
FROM slice_volume
WHERE day BETWEEN :first AND :last
GROUP BY day, source
