"""The days that have scores: their week and month, and the model versions behind them."""

import pandas as pd


def period_starts(days: pd.Series) -> dict[str, pd.Series]:
    return {
        "day": days,
        "week": days - pd.to_timedelta(days.dt.day_of_week, "D"),
        "month": days - pd.to_timedelta(days.dt.day - 1, "D"),
    }


def calendar(sums: pd.DataFrame) -> pd.DataFrame:
    """`version_changed` marks a day on which a language's versions differ from those on its day before."""
    used = sums.loc[sums["task"] == "sentiment", ["day", "language", "model_version"]].drop_duplicates()
    used = used.sort_values(["day", "model_version"])
    used["listed"] = (used["model_version"] + " ").astype(object)
    by_language = used.groupby(["language", "day"])["listed"].sum()
    before = by_language.groupby(level="language").shift()
    days = used.groupby("day")["listed"].sum().str.rstrip().rename("model_version").to_frame()
    days["version_changed"] = (before.notna() & (before != by_language)).groupby(level="day").any().astype(int)
    days = days.reset_index()
    return days.assign(**period_starts(days["day"]), day_number=(days["day"] - pd.Timestamp(0)).dt.days)
