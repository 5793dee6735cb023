/* Which tensors lie in the host's memory. On a GPU, some kernels keep theirs there too. */
#pragma once

#include "core/place/pv-optimised.h"

/* Whether the node of @tensor, which is placed, gives it out in host memory. */
gboolean pv_output_is_in_host_memory (const PvOptimised *optimised, PvEndpoint tensor);

/* Whether the consumer of @edge, which is placed, wants that input in host memory. */
gboolean pv_input_is_in_host_memory (const PvOptimised *optimised, const PvEdge *edge);

/* Whether the runtime wants the tensor of @delivery in host memory. */
gboolean pv_delivery_is_in_host_memory (const PvOptimised *optimised, const PvDelivery *delivery);

/* Whether @tensor would be in the host's memory even if its node were on a GPU. */
gboolean pv_gpu_keeps_output_on_host (const PvOptimised *optimised, PvEndpoint tensor);

/* Whether the consumer of @edge would want that input in the host's memory even if it were on a GPU. */
gboolean pv_gpu_wants_input_on_host (const PvOptimised *optimised, const PvEdge *edge);
