#include "core/run/pv-conformance.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

#include "core/graph/pv-tensor.h"

/* As a float it is a NaN, so a stray read spoils the result, and so does an output that is scaled by 0. */
#define GUARD_BYTE 0xFF
#define GUARD_SIZE ((gsize) 256)

/* Inputs are whole numbers up to this in size, or for floats that many eighths. Eighths add up exactly in any
 * order. */
#define LARGEST_DRAW 16
#define FLOAT_GRAIN 0.125

/* In the cases that ask for them, one in so many values is a NaN, or an odd value. */
#define NAN_RARITY 100
#define ODD_VALUE_RARITY 8

/* Where a gather or a scatter that has to fail has its bad index. */
#define BAD_INDEX_POSITION 9

/* The low half of a counter starts this close to its end, and so has to carry. */
#define LAST_COUNTERS (-5)

/* One block holds the operands and then the output, with guards before, between and after. */
typedef struct
{
  GByteArray *bytes;
  gsize offsets[PV_MAX_OPERANDS];
  gsize out;
  gsize out_size;
} Image;

static PvDType
get_result_type (const PvPrimitive *p)
{
  if (p->kind == PV_PRIMITIVE_CAST)
    return p->cast;
  if (p->kind == PV_PRIMITIVE_REDUCE && pv_reducer_gives_position (p->reduce.reducer))
    return PV_DTYPE_INT64;
  return p->dtype;
}

static gboolean
holds_indices (const PvPrimitive *p, guint operand)
{
  return pv_primitive_get_indexing (p) && operand == 1;
}

static PvDType
get_operand_type (const PvPrimitive *p, guint operand)
{
  if (holds_indices (p, operand) || p->kind == PV_PRIMITIVE_RANDOM)
    return PV_DTYPE_INT64;
  return p->kind == PV_PRIMITIVE_SELECT && operand == 2 ? PV_DTYPE_BOOL : p->dtype;
}

/* Appends at least @extra bytes and a guard, all of them GUARD_BYTE, up to a multiple of GUARD_SIZE. */
static void
append_guard (GByteArray *bytes, gsize extra)
{
  guint start = bytes->len;
  gsize least = start + extra + GUARD_SIZE;

  g_byte_array_set_size (bytes, (guint) ((least + GUARD_SIZE - 1) / GUARD_SIZE * GUARD_SIZE));
  memset (bytes->data + start, GUARD_BYTE, bytes->len - start);
}

/* A second argument near @value with which @op has a result. */
static double
avoid_failure (PvScalarOp op, double value)
{
  switch (pv_scalar_op_get_info (op)->failure)
    {
    case PV_SCALAR_FAILURE_NEGATIVE_POWER:
      return fabs (value);
    case PV_SCALAR_FAILURE_ZERO_DIVISOR:
      return value == 0 ? -1 : value;
    case PV_SCALAR_FAILURE_NONE:
      break;
    }
  return value;
}

static double
draw_odd_value (PvDType dtype, GRand *random)
{
  static const double odd[] = { NAN, HUGE_VAL, -HUGE_VAL, 0, -1, 3e9, -100 };
  gint32 first = pv_dtype_is_real (dtype) ? 0 : 1; /* only floats get the NaN */

  return odd[g_rand_int_range (random, first, G_N_ELEMENTS (odd))];
}

static double
draw_index (const PvConformanceCase *one, gint64 position, GRand *random)
{
  const PvPrimitive *p = &one->primitive;
  gint64 length = pv_primitive_get_indexing (p)->length;
  gboolean skips_negative = p->kind == PV_PRIMITIVE_SCATTER && p->scatter.skips_negative;

  if (one->must_fail && position == BAD_INDEX_POSITION)
    return (double) length;
  return g_rand_int_range (random, skips_negative ? -1 : 0, (gint32) length);
}

static double
draw_value (const PvConformanceCase *one, guint operand, gint64 position, GRand *random)
{
  const PvPrimitive *p = &one->primitive;
  double value = g_rand_int_range (random, -LARGEST_DRAW, LARGEST_DRAW + 1);

  if (holds_indices (p, operand))
    return draw_index (one, position, random);
  if (p->kind == PV_PRIMITIVE_RANDOM)
    return position == 1 ? LAST_COUNTERS : value;
  if (get_operand_type (p, operand) == PV_DTYPE_BOOL)
    return value > 0;
  if (one->has_nans && operand == 0 && g_rand_int_range (random, 0, NAN_RARITY) == 0)
    return NAN;

  if (pv_dtype_is_real (p->dtype))
    value *= FLOAT_GRAIN;
  if (one->has_odd_values && g_rand_int_range (random, 0, ODD_VALUE_RARITY) == 0)
    value = draw_odd_value (p->dtype, random);
  if (operand == 1 && pv_primitive_chain_can_fail (p) && !one->must_fail)
    return avoid_failure (p->chain[0].op, value);
  return value;
}

static Image
draw_image (const PvConformanceCase *one)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (g_str_hash (one->name));
  Image image = { .bytes = g_byte_array_new () };

  for (guint i = 0; i < one->n_in; i++)
    {
      PvDType dtype = get_operand_type (&one->primitive, i);
      gsize element_size = pv_dtype_get_size (dtype);
      guint8 *elements;

      append_guard (image.bytes, 0);
      image.offsets[i] = image.bytes->len;
      g_byte_array_set_size (image.bytes,
                             (guint) (image.offsets[i] + (gsize) one->in_counts[i] * element_size));
      elements = image.bytes->data + image.offsets[i];
      for (gint64 k = 0; k < one->in_counts[i]; k++)
        pv_element_store (elements + (gsize) k * element_size, dtype, draw_value (one, i, k, random));
    }
  append_guard (image.bytes, 0);
  image.out = one->is_in_place ? image.offsets[0] : image.bytes->len;
  image.out_size = (gsize) one->out_count * pv_dtype_get_size (get_result_type (&one->primitive));
  append_guard (image.bytes, image.out_size);
  return image;
}

/* Overwrites @bytes with what the block holds afterwards. */
static gboolean
run_on (const PvOpenDevice *device, const PvConformanceCase *one, const Image *image, guint8 *bytes,
        GError **error)
{
  const PvBackend *backend = device->backend;
  PvAddress block = { .block = backend->allocate (device->context, image->bytes->len, error), .offset = 0 };
  const char *activity;
  PvLaunch launch = { .primitive = &one->primitive,
                      .out = { .block = block.block, .offset = image->out },
                      .stopped = &(gint){ FALSE },
                      .activity = &activity };
  gboolean is_done;

  if (!block.block)
    return FALSE;
  for (guint i = 0; i < one->n_in; i++)
    launch.in[i] = (PvAddress){ .block = block.block, .offset = image->offsets[i] };

  if (one->has_constant_weights)
    {
      launch.constants = launch.exclusive = 1u << 1;
      launch.is_repeated = TRUE;
    }

  /* The CPU notices NaNs by this flag, and must not get a hint from the run before. */
  feclearexcept (FE_INVALID);
  is_done = backend->write (device->context, block, image->bytes->data, image->bytes->len, error)
            && backend->prepare (device->context, &launch, error)
            && backend->launch (device->context, &launch, error)
            && backend->read (device->context, block, bytes, image->bytes->len, error);
  if (backend->finish)
    backend->finish (device->context, NULL);
  if (launch.prepared)
    backend->discard (device->context, &launch);
  backend->release (device->context, block.block, image->bytes->len);
  return is_done;
}

static gboolean
check_guards (const Image *image, const guint8 *bytes, GError **error)
{
  for (gsize at = 0; at < image->bytes->len; at++)
    {
      gboolean is_output = at >= image->out && at < image->out + image->out_size;

      if (!is_output && bytes[at] != image->bytes->data[at])
        return pv_fail (error, PV_ERROR_RUN, _ ("it wrote outside its output of %zu bytes, at byte %lld"),
                        image->out_size, (long long) at - (long long) image->out);
    }
  return TRUE;
}

/* Relative to the value. A type that is not listed has to be exact. */
static const double tolerances[PV_N_DTYPES] = { [PV_DTYPE_FLOAT32] = 1e-5, [PV_DTYPE_FLOAT64] = 1e-12 };

/* A value nearer to zero is allowed the error of this one. */
#define SMALLEST_SCALE 0.01

static gboolean
is_close (double got, double wanted, double tolerance, double scale)
{
  if (isnan (wanted))
    return isnan (got) != 0;
  if (!isfinite (wanted))
    return got == wanted;
  return fabs (got - wanted) <= tolerance * MAX (fabs (wanted), scale);
}

static gboolean
compare_outputs (const PvConformanceCase *one, const Image *image, const guint8 *bytes,
                 const guint8 *reference, GError **error)
{
  PvDType dtype = get_result_type (&one->primitive);
  PvShape shape = { .rank = 1, .dim = { one->out_count } };
  g_autoptr (PvTensor) got =
      pv_tensor_new (dtype, &shape, g_bytes_new_static (bytes + image->out, image->out_size));
  g_autoptr (PvTensor) wanted =
      pv_tensor_new (dtype, &shape, g_bytes_new_static (reference + image->out, image->out_size));

  for (gint64 i = 0; i < one->out_count; i++)
    {
      double x = pv_tensor_get_double (got, i);
      double y = pv_tensor_get_double (wanted, i);
      gboolean agrees;

      if (pv_dtype_is_real (dtype))
        agrees = is_close (x, y, tolerances[dtype], MAX (one->scale, SMALLEST_SCALE));
      else
        agrees = pv_tensor_get_int (got, i) == pv_tensor_get_int (wanted, i);
      if (!agrees)
        return pv_fail (error, PV_ERROR_RUN, _ ("element %lld is %.17g, but should be %.17g"), (long long) i,
                        x, y);
    }
  return TRUE;
}

static gboolean
compare_failures (const GError *got, const GError *wanted, GError **error)
{
  if (!got || !wanted)
    return pv_fail (error, PV_ERROR_RUN, _ ("it gave a result where it should have failed"));
  if (g_str_equal (got->message, wanted->message))
    return TRUE;
  g_propagate_error (error, g_error_copy (got));
  return FALSE;
}

gboolean
pv_conformance_open_reference (const char *backend, PvOpenDevice *reference, GError **error)
{
  gboolean is_cpu = g_str_equal (backend, PV_BACKEND_CPU);

  g_return_val_if_fail (reference != NULL, FALSE);

  return pv_hardware_open (is_cpu ? PV_BACKEND_REFERENCE : PV_BACKEND_CPU, reference, error);
}

gboolean
pv_conformance_check (const PvConformanceCase *one, const PvOpenDevice *device, const PvOpenDevice *reference,
                      GError **error)
{
  Image image = draw_image (one);
  g_autoptr (GByteArray) drawn = image.bytes;
  g_autofree guint8 *bytes = g_malloc (drawn->len);
  g_autofree guint8 *wanted = g_malloc (drawn->len);
  g_autoptr (GError) failure = NULL;
  g_autoptr (GError) wanted_failure = NULL;

  g_return_val_if_fail (device != NULL, FALSE);
  g_return_val_if_fail (reference != NULL, FALSE);

  if (one->must_fail)
    {
      run_on (reference, one, &image, wanted, &wanted_failure);
      run_on (device, one, &image, bytes, &failure);
      return compare_failures (failure, wanted_failure, error);
    }

  if (!run_on (reference, one, &image, wanted, error) || !run_on (device, one, &image, bytes, error))
    return FALSE;
  return check_guards (&image, bytes, error) && compare_outputs (one, &image, bytes, wanted, error);
}
