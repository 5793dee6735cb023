/* How TensorFlow places a graph when Python calls it as a function; docs/runtimes.md has the rules. */
#pragma once

#include "core/frameworks/tensorflow/place/pv-placer.h"
#include "core/place/pv-step.h"

typedef struct
{
  PvTyping *typing;
  PvMachine *machine;
  gboolean soft;
  const PvPins *pins;
  const PvStep *step;
  gboolean wraps_functions;   /* as pv_graph_wraps_functions() says of the graph before it was expanded */
  const PvPlacement *earlier; /* to start from; or NULL */
} PvFunctionCall;

/* Any thread. A new placement of the call's graph. Takes @own_requests, which are by node, and as
 * pv_requests_new_own() gives them. */
PvPlacement *pv_place_function (const PvFunctionCall *call, const char **own_requests);

/* Whether @placement, of the same call but for its step, is also what pv_place_function() would give. */
gboolean pv_function_call_is_placed_by (const PvFunctionCall *call, const PvPlacement *placement);

/* Whether @graph, which is not expanded, is the outer one of a TensorFlow 2 SavedModel. Its calls are then
 * the functions, and its other nodes their arguments. Any other graph is itself the function. */
gboolean pv_graph_wraps_functions (const PvGraph *graph);

/* Whether @graph takes a resource as an input, as only a function does. */
gboolean pv_graph_takes_resources (const PvGraph *graph);

/* What a graph that is itself a function returns: a new array of PvEndpoint, empty if it does not say. */
GArray *pv_list_function_results (const PvTyping *typing);

/* Where Python puts a tensor or a variable outside any device scope: the first local GPU, or else the CPU. */
guint pv_machine_find_default_device (const PvMachine *machine);
