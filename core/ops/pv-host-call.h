/* An op that the host does by itself, between two programs: one whose results have shapes that depend on the
 * data, one on strings or tables, or one that only keeps a list of tensors. */
#pragma once

#include "core/ops/pv-resources.h"

typedef struct PvHostCall PvHostCall;
struct PvHostCall
{
  PvOpContext context; /* it has the types of the outputs, and no inputs but their number */
  PvDatum *const *in;  /* on the host, unless the row only keeps books; NULL for one that is left out */
  PvDatum **out;       /* for the op to fill in with new references */
  PvResources *resources;
  guint device;

  /* Brings the elements of @datum to the host. */
  gboolean (*read) (const PvHostCall *self, PvDatum *datum, GError **error);

  /* A new tensor on the op's device, with the bytes of the @parts one after the other. A part that is NULL
   * stands for zeros, and then all parts are of one size. */
  PvDatum *(*join) (const PvHostCall *self, PvDType dtype, const PvShape *shape, const GPtrArray *parts,
                    GError **error);

  gpointer executor;
};

/* Sets @error to "NODE (OP): ...", and returns FALSE. */
#define pv_host_call_fail(call, error, ...) \
  pv_node_fail ((call)->context.node, error, PV_ERROR_RUN, __VA_ARGS__)

/* Makes the output at @port a tensor of that @shape on the host, and returns its elements, which are all
 * zeros. NULL if there is no room. */
gpointer pv_host_call_give (const PvHostCall *self, guint port, const PvShape *shape, GError **error);

/* Makes the output at @port, of int32, int64 or strings, a tensor of that @shape with these @values. */
gboolean pv_host_call_give_integers (const PvHostCall *self, guint port, const PvShape *shape,
                                     const gint64 *values, GError **error);

/* The same for a vector, from an array of gint64. */
gboolean pv_host_call_give_vector (const PvHostCall *self, guint port, const GArray *values, GError **error);

/* Makes the output at @port a tensor of that @shape, with the elements of the first input at these
 * @positions. */
gboolean pv_host_call_give_picked (const PvHostCall *self, guint port, const PvShape *shape,
                                   const gint64 *positions, GError **error);

/* Makes the first output a list like the first input, and borrows its items to change them. */
GPtrArray *pv_host_call_give_changed (const PvHostCall *self);

/* Fails unless that @input, which the error calls @what, has that @rank. */
gboolean pv_host_call_check_rank (const PvHostCall *self, guint input, const char *what, int rank,
                                  GError **error);

/* Sets @value to the one integer of an @input, which need not be on the host yet. */
gboolean pv_host_call_read_integer (const PvHostCall *self, guint input, const char *what, gint64 *value,
                                    GError **error);

/* Sets @value to the one number of an @input that is on the host. */
gboolean pv_host_call_read_real (const PvHostCall *self, guint input, const char *what, double *value,
                                 GError **error);

/* Borrows the string at @index of an @input that is on the host. */
const GString *pv_host_call_get_string (const PvHostCall *self, guint input, gint64 index);

/* Copies the element at @index of @datum, which is on the host, to element @position of @elements. */
void pv_datum_copy_element (const PvDatum *datum, gint64 index, gpointer elements, gint64 position);

/* A GCompareDataFunc for two gint64 positions in a PvTensor. The larger element comes first, and a NaN before
 * all. */
int pv_compare_elements (gconstpointer a, gconstpointer b, gpointer tensor);

static inline gint64
pv_datum_count (const PvDatum *self)
{
  return pv_shape_count (&self->shape);
}
