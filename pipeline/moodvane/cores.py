"""How many processes to run, and what each one does first."""

import multiprocessing
import os
import signal
import sys
import threading

MOST_BY_DEFAULT = 16  # past this, reading and writing in the main process set the pace
FORKING = sys.platform == "linux"
WORKER_DIED = "A scoring process died, perhaps out of memory. Run again, with fewer workers."


def usable_cores() -> int:
    """The cores that this process may use, minding its affinity and a container's quota."""
    from joblib import cpu_count

    return min(cpu_count(), MOST_BY_DEFAULT)


def follow_parent() -> None:
    """Leave Ctrl-C to the parent process, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
