"""See where a Keras model runs, and split it over several devices.

    graph = placeviz.capture(model, x, y, train=True)
    graph.show()
    plan = graph.search(gpus=2, card="t4")
    model = plan.apply(build_model)

Importing this package does not import TensorFlow.
"""

from ._errors import PlacevizError, XlaWarning
from ._graph import Graph, capture
from ._plan import Plan, load_plan

__version__ = "0.1.0"
__all__ = ["Graph", "PlacevizError", "Plan", "XlaWarning", "capture", "load_plan"]
