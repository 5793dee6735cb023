/* The cases of products of matrices. */
#include "core/run/conformance/pv-conformance-lister.h"

/* The side of a large matrix. */
#define LARGE ((gint64) 1024)

/* The letter by which BLAS says whether an operand is transposed. */
static char
get_transposition_letter (gboolean is_transposed)
{
  return is_transposed ? 't' : 'n';
}

static gint64
count_elements (const PvGemm *g, PvMatrices matrices, gint64 n_rows)
{
  return pv_matrices_locate (matrices, g->batch, g->n_groups * g->batch - 1) + n_rows * matrices.leading;
}

static PvConformanceCase *
add_product (PvCaseLister *self, const char *name, PvGemm g)
{
  PvCaseCounts counts = { .out = g.n_groups * g.batch * g.m * g.n,
                          .first = count_elements (&g, g.a, g.transpose_a ? g.k : g.m),
                          .second = count_elements (&g, g.b, g.transpose_b ? g.n : g.k) };

  return pv_add_case (self, (PvPrimitive){ .kind = PV_PRIMITIVE_GEMM, .gemm = g }, counts, "gemm/%s-%c%c",
                      name, get_transposition_letter (g.transpose_a),
                      get_transposition_letter (g.transpose_b));
}

/* Adds a product of the sizes of @g with each operand as it is and transposed. In @g, a stride of 1 stands
 * for a whole matrix. The case with neither transposed gets a chain. */
static void
add_transpositions (PvCaseLister *self, const char *name, PvGemm g)
{
  for (g.transpose_b = FALSE; g.transpose_b <= TRUE; g.transpose_b++)
    for (g.transpose_a = FALSE; g.transpose_a <= TRUE; g.transpose_a++)
      {
        PvGemm dense = pv_gemm_make_dense (g);
        PvConformanceCase *one;

        dense.a.stride *= g.a.stride;
        dense.b.stride *= g.b.stride;
        one = add_product (self, name, dense);
        if (!g.transpose_a && !g.transpose_b)
          pv_case_add_epilogue (one, g.n);
      }
}

/* Three heads of a few sequences, side by side in each row, and the operands with something else beside them.
 */
static void
list_heads (PvCaseLister *self)
{
  PvMatrices heads = { .offset = 3, .leading = 43, .stride = 13, .group_stride = (gint64) 43 * 13 };
  PvGemm g = { .n_groups = 2, .batch = 3, .m = 7, .n = 11, .k = 13, .a = heads, .b = heads };

  g.out = (PvMatrices){ .leading = g.batch * g.n, .stride = g.n, .group_stride = g.batch * g.m * g.n };
  pv_case_add_epilogue (add_product (self, "heads", g), g.batch * g.n);
  g.transpose_b = TRUE;
  g.n_groups = 5;
  add_product (self, "heads", g);
}

/* The CPU packs constant weights, and takes a few rows and columns of the result at a time. */
static void
list_products_with_weights (PvCaseLister *self)
{
  static const PvGemm sizes[] = { { .m = 2, .n = 5, .k = 3 },
                                  { .m = 37, .n = 53, .k = 29 },
                                  { .m = 23, .n = 1000, .k = 67 },
                                  { .m = 1001, .n = 40, .k = 131 } };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autofree char *name = g_strdup_printf ("weights-%ldx%ld", sizes[i].m, sizes[i].n);
      PvGemm g = sizes[i];
      PvConformanceCase *one;

      g.batch = 1;
      g.transpose_b = i % 2 == 0;
      one = add_product (self, name, pv_gemm_make_dense (g));
      one->has_constant_weights = TRUE;
      pv_case_add_epilogue (one, g.n);
    }
}

/* With the chains that a library can do by itself. It has other code for whole tiles. */
static void
list_products_with_usual_chains (PvCaseLister *self)
{
  static const PvGemm sizes[] = { { .m = 37, .n = 53, .k = 29 }, { .m = 256, .n = 128, .k = 64 } };
  static const char *const names[] = { "bias", "residual", "relu" };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    for (guint last = 0; last < G_N_ELEMENTS (names); last++)
      {
        g_autofree char *name = g_strdup_printf ("%s-%ldx%ld", names[last], sizes[i].m, sizes[i].n);
        PvGemm g = sizes[i];
        PvConformanceCase *one;

        g.batch = 1;
        g.transpose_a = last == 1;
        g.transpose_b = last == i;
        one = add_product (self, name, pv_gemm_make_dense (g));
        one->has_nans = TRUE;
        pv_case_add_usual_chain (one, g.n, last + 1);
      }
  pv_misalign_last_case (self);
}

/* Every element that is drawn is exact in 16 bits. */
static void
list_narrow_products (PvCaseLister *self)
{
  PvGemm single = pv_gemm_make_dense ((PvGemm){ .batch = 1, .m = 136, .n = 72, .k = 1024 });
  PvGemm batched = pv_gemm_make_dense ((PvGemm){ .batch = 3, .m = 37, .n = 53, .k = 29 });

  add_product (self, "of-float16", single)->primitive.narrow_type = PV_DTYPE_FLOAT16;
  add_product (self, "of-float16-batched", batched)->primitive.narrow_type = PV_DTYPE_FLOAT16;
  add_product (self, "of-bfloat16", single)->primitive.narrow_type = PV_DTYPE_BFLOAT16;
}

/* Libraries have other code for large matrices of whole tiles, which they use where they lie. */
static void
list_large_products (PvCaseLister *self)
{
  PvGemm g = pv_gemm_make_dense ((PvGemm){ .batch = 2, .m = LARGE, .n = LARGE, .k = LARGE });

  add_product (self, "large", g);
  g.transpose_a = TRUE;
  add_product (self, "large", g);
}

/* On some GPUs, CLBlast takes its code for large matrices only beyond 1984 cubed. Both sides of the result
 * are just over a whole number of any tile. */
static void
list_huge_product (PvCaseLister *self)
{
  add_product (self, "huge", pv_gemm_make_dense ((PvGemm){ .batch = 1, .m = 2051, .n = 2053, .k = 2049 }));
}

void
pv_list_product_cases (PvCaseLister *self)
{
  static const struct
  {
    const char *name;
    PvGemm gemm;
  } products[] = {
    { .name = "plain", .gemm = { .batch = 1, .m = 37, .n = 53, .k = 29 } },
    { .name = "one-row", .gemm = { .batch = 1, .m = 1, .n = 131, .k = 67 } },
    { .name = "one-column", .gemm = { .batch = 1, .m = 67, .n = 1, .k = 131 } },
    { .name = "batched", .gemm = { .batch = 3, .m = 7, .n = 11, .k = 13, .a.stride = 1, .b.stride = 1 } },
    { .name = "shared-a", .gemm = { .batch = 3, .m = 7, .n = 11, .k = 13, .a.stride = 0, .b.stride = 1 } },
    { .name = "shared-b", .gemm = { .batch = 3, .m = 7, .n = 11, .k = 13, .a.stride = 1, .b.stride = 0 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (products); i++)
    add_transpositions (self, products[i].name, products[i].gemm);
  list_heads (self);
  list_products_with_weights (self);
  if (self->dtype == PV_DTYPE_FLOAT32)
    {
      list_products_with_usual_chains (self);
      list_narrow_products (self);
      list_large_products (self);
    }
  if (self->is_for_gpu && pv_dtype_is_float (self->dtype))
    list_huge_product (self);
}
