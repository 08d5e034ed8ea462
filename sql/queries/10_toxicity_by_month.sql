-- How toxic was each month, label by label?
SELECT month, label, SUM(scored) AS scored, 1e0 * SUM(flagged) / SUM(scored) AS share
FROM toxicity_trend
GROUP BY month, label
ORDER BY month, label;
