/* The steps of pv_workload_new(), in their order. */
#pragma once

#include "core/cost/pv-estimate.h"

/* pv-workload-tasks.c: fills in the tasks, their waits, and the tensor of each of their products. */
void pv_workload_link_tasks (PvWorkload *self, const PvWorkloadSource *source);

/* pv-workload-products.c: fills in the rest of the products, and the memory. @estimates are by task. */
void pv_workload_size_products (PvWorkload *self, const PvWorkloadSource *source,
                                const PvEstimate *estimates);

/* pv-workload-tasks.c: the bytes that a copy of @tensor moves: none for a control edge or a handle. */
double pv_workload_guess_copied_bytes (const PvWorkload *self, PvEndpoint tensor);

/* pv-workload-products.c: gives @self products and outgoing waits of its own, with the sizes that they would
 * have if the batch were @factor times as large. */
void pv_workload_scale_products (PvWorkload *self, double factor);
