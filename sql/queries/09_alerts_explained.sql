-- What was each alert about? Needs `moodvane drivers`.
SELECT a.day, a.label, a.rise, d.term, d.share, d.baseline_share
FROM alerts AS a
JOIN drivers AS d ON d.day = a.day AND d.topic = a.topic AND d.label = a.label
WHERE a.task = 'sentiment' AND a.source = '' AND a.topic = ''
ORDER BY a.day DESC, d.strength DESC, d.term;
