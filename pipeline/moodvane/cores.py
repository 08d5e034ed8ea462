"""How many processes to run."""

MOST_BY_DEFAULT = 16  # past this, reading and writing in the main process set the pace


def usable_cores() -> int:
    """The cores that this process may use, minding its affinity and a container's quota."""
    from joblib import cpu_count

    return min(cpu_count(), MOST_BY_DEFAULT)
