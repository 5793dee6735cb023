/* What the files that list the cases share. Sizes are odd, so that no kernel gets by on whole vectors, blocks
 * or tiles. The cases that are called whole are for the code that needs those. */
#pragma once

#include "core/run/conformance/pv-conformance.h"

typedef struct
{
  GArray *cases;
  PvDType dtype;
  gboolean is_for_gpu;
} PvCaseLister;

/* The elements of a primitive's output and of its own operands. An operand that it lacks has none. */
typedef struct
{
  gint64 out;
  gint64 first;
  gint64 second;
  gint64 third;
} PvCaseCounts;

/* Adds a case of the lister's type. The result is valid until the next is added. */
PvConformanceCase *pv_add_case (PvCaseLister *self, PvPrimitive primitive, PvCaseCounts counts,
                                const char *format, ...) G_GNUC_PRINTF (4, 5);

/* Adds the last case again, with no buffer aligned beyond its elements, as those of views may be. */
void pv_misalign_last_case (PvCaseLister *self);

/* Appends @link to the chain, and its operand to the others. */
void pv_case_add_link (PvConformanceCase *one, PvChainLink link);

/* Appends a bias, a sum with a whole tensor and a ReLU, as far as @n_links goes. */
void pv_case_add_usual_chain (PvConformanceCase *one, gint64 channels, guint n_links);

/* Appends all of those, and a link that no library would take on. */
void pv_case_add_epilogue (PvConformanceCase *one, gint64 channels);

/* pv-conformance-products.c */
void pv_list_product_cases (PvCaseLister *self);

/* pv-conformance-windows.c */
void pv_list_window_cases (PvCaseLister *self);
