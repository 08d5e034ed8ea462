"""From daily sums to what analysts read: shares with intervals, alerts and drivers."""
