class PlacevizError(Exception):
    """A model cannot be captured, searched or split. The message says why."""


class XlaWarning(UserWarning):
    """XLA compiles a whole step for one device, which changes what a graph or a plan means."""
