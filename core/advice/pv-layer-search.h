/* The search over whole layers. It starts from the best contiguous cuts, and judges them by simulating the
 * step. */
#pragma once

#include "core/advice/pv-stretches.h"
#include "core/cost/pv-cooling.h"

/* A few of the best splits, the best first: a new array of GBytes, each with a device for each link. It
 * spends up to
 * @share of the budget. */
GPtrArray *pv_search_layers (PvChain *chain, PvBudget *budget, double share);

/* Whether some contiguous cuts fit the step on the chain's GPUs. */
gboolean pv_chain_fits_on_gpus (PvChain *chain);
