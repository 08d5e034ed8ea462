INSERT INTO topic_label_daily (
    day, topic, source, task, label, model_version, language,
    scored, predicted, probability_sum, square_sum, like_weight, like_probability_sum
)
SELECT
    day, topic, source, task, label, model_version, MIN(language),
    SUM(scored), SUM(predicted), SUM(probability_sum), SUM(square_sum), SUM(like_weight), SUM(like_probability_sum)
FROM slice_labels
WHERE day BETWEEN :first AND :last AND topic <> ''
GROUP BY day, topic, source, task, label, model_version
