/* Hides what differs between versions 2 and 3 of oneDNN. */
#pragma once

#include <dnnl.h>

#include "core/program/pv-primitive.h"

/* A description of memory, which both versions pass by pointer. */
#if DNNL_VERSION_MAJOR >= 3
typedef struct dnnl_memory_desc PvDnnlLayout;
#else
typedef dnnl_memory_desc_t PvDnnlLayout;
#endif

/* A layout of floats with @rank dimensions, owned by the caller; NULL if oneDNN cannot describe it. */
PvDnnlLayout *pv_dnnl_layout_new (int rank, const dnnl_dim_t *dims, dnnl_format_tag_t tag);
void pv_dnnl_layout_free (PvDnnlLayout *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvDnnlLayout, pv_dnnl_layout_free)

/* Appends an elementwise function to @post_ops. What @alpha and @beta mean depends on its @kind. */
void pv_dnnl_append_activation (dnnl_post_ops_t post_ops, dnnl_alg_kind_t kind, float alpha, float beta);

typedef struct
{
  const PvDnnlLayout *image;
  const PvDnnlLayout *weights;
  const PvDnnlLayout *bias; /* may be NULL */
  const PvDnnlLayout *result;
} PvDnnlConvLayouts;

/* The description of a convolution or, by that @kind, of one of its gradients, which the caller frees with
 * dnnl_primitive_desc_destroy(); NULL if oneDNN has no such convolution. */
dnnl_primitive_desc_t pv_dnnl_describe_conv (dnnl_engine_t engine, PvPrimitiveKind kind,
                                             const PvWindowing *window, const PvDnnlConvLayouts *layouts,
                                             const_dnnl_primitive_attr_t attributes);
