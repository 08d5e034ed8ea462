"""Airflow DAGs: wiring around the command line."""
