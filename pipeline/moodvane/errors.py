"""The one exception that users are meant to see."""


class MoodvaneError(Exception):
    """A fault in the user's input or set-up. The message is one line: what is wrong, where, and the way out."""
