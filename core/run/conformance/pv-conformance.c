#include "core/run/conformance/pv-conformance.h"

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

/* The launches of a case with PV_FAST_PATH_GRAPHS: one is noted, one recorded, and the last only replayed. */
#define N_ROUNDS_TO_REPLAY 3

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

/* Appends room for a buffer, and a guard, and returns where the buffer starts. */
static gsize
append_buffer (const PvConformanceCase *one, GByteArray *bytes, PvDType dtype, gint64 count)
{
  gsize misalignment = one->is_misaligned ? pv_dtype_get_size (dtype) : 0;
  gsize start = bytes->len + misalignment;

  append_guard (bytes, misalignment + (gsize) count * pv_dtype_get_size (dtype));
  return start;
}

static Image
draw_image (const PvConformanceCase *one)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (g_str_hash (one->name));
  PvDType result_type = get_result_type (&one->primitive);
  Image image = { .bytes = g_byte_array_new (),
                  .out_size = (gsize) one->out_count * pv_dtype_get_size (result_type) };

  append_guard (image.bytes, 0);
  for (guint i = 0; i < one->n_in; i++)
    {
      PvDType dtype = get_operand_type (&one->primitive, i);
      gsize element_size = pv_dtype_get_size (dtype);

      image.offsets[i] = append_buffer (one, image.bytes, dtype, one->in_counts[i]);
      for (gint64 k = 0; k < one->in_counts[i]; k++)
        pv_element_store (image.bytes->data + image.offsets[i] + (gsize) k * element_size, dtype,
                          draw_value (one, i, k, random));
    }
  image.out =
      one->is_in_place ? image.offsets[0] : append_buffer (one, image.bytes, result_type, one->out_count);
  return image;
}

/* One run of a case on a device. */
typedef struct
{
  const PvOpenDevice *device;
  const PvConformanceCase *one;
  const Image *image;
  PvFastPaths allowed;
  PvFastPaths taken;
} Trial;

static gboolean
write_image (const Trial *self, gpointer block, GError **error)
{
  const GByteArray *bytes = self->image->bytes;

  return self->device->backend->write (self->device->context, (PvAddress){ .block = block }, bytes->data,
                                       bytes->len, error);
}

/* Each round starts from the image, so the last one alone leaves its results. */
static gboolean
replay (const Trial *self, const PvLaunch *launch, GError **error)
{
  const PvBackend *backend = self->device->backend;
  PvContext *context = self->device->context;

  for (guint round = 0; round < N_ROUNDS_TO_REPLAY; round++)
    if (!write_image (self, launch->out.block, error)
        || !backend->launch_together (context, &launch, 1, error) || !backend->finish (context, error))
      return FALSE;
  return TRUE;
}

static gboolean
prepare_and_launch (Trial *self, PvLaunch *launch, GError **error)
{
  const PvOpenDevice *device = self->device;

  /* The CPU notices NaNs by this flag, and must not get a hint from the run before. */
  feclearexcept (FE_INVALID);
  if (!write_image (self, launch->out.block, error)
      || !device->backend->prepare (device->context, launch, error))
    return FALSE;

  self->taken = launch->taken;
  if (launch->taken & PV_FAST_PATH_GRAPHS)
    return replay (self, launch, error);
  return device->backend->launch (device->context, launch, error);
}

/* Overwrites @bytes with what the block holds afterwards. */
static gboolean
run_trial (Trial *self, guint8 *bytes, GError **error)
{
  const PvBackend *backend = self->device->backend;
  PvContext *context = self->device->context;
  gsize size = self->image->bytes->len;
  PvAddress block = { .block = backend->allocate (context, size, error), .offset = 0 };
  const char *activity;
  PvLaunch launch = { .primitive = &self->one->primitive,
                      .out = { .block = block.block, .offset = self->image->out },
                      .stopped = &(gint){ FALSE },
                      .is_repeated = self->one->has_constant_weights || self->allowed,
                      .allowed = self->allowed,
                      .activity = &activity };
  gboolean is_done;

  if (!block.block)
    return FALSE;
  for (guint i = 0; i < self->one->n_in; i++)
    launch.in[i] = (PvAddress){ .block = block.block, .offset = self->image->offsets[i] };
  if (self->one->has_constant_weights)
    launch.constants = launch.exclusive = 1u << 1;

  is_done = prepare_and_launch (self, &launch, error) && backend->read (context, block, bytes, size, error);
  if (backend->finish)
    backend->finish (context, NULL);
  if (launch.prepared)
    backend->discard (context, &launch);
  backend->release (context, block.block, size);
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

/* Compares @device with the plain path of @reference. @paths are those that it may take, and then those that
 * it has. */
static gboolean
check (const PvConformanceCase *one, const PvOpenDevice *device, PvFastPaths *paths,
       const PvOpenDevice *reference, GError **error)
{
  Image image = draw_image (one);
  Trial standard = { .device = reference, .one = one, .image = &image };
  g_autoptr (GByteArray) drawn = image.bytes;
  g_autofree guint8 *bytes = g_malloc (drawn->len);
  g_autofree guint8 *wanted = g_malloc (drawn->len);
  g_autoptr (GError) failure = NULL;
  g_autoptr (GError) wanted_failure = NULL;
  Trial tested = { .device = device, .one = one, .image = &image, .allowed = *paths };
  gboolean is_done;

  if (one->must_fail)
    {
      run_trial (&standard, wanted, &wanted_failure);
      run_trial (&tested, bytes, &failure);
      return compare_failures (failure, wanted_failure, error);
    }

  is_done = run_trial (&standard, wanted, error) && run_trial (&tested, bytes, error);
  *paths = tested.taken;
  return is_done && check_guards (&image, bytes, error)
         && compare_outputs (one, &image, bytes, wanted, error);
}

gboolean
pv_conformance_check (const PvConformanceCase *one, const PvOpenDevice *device, const PvOpenDevice *reference,
                      GError **error)
{
  PvFastPaths paths = 0;

  g_return_val_if_fail (device != NULL, FALSE);
  g_return_val_if_fail (reference != NULL, FALSE);

  return check (one, device, &paths, reference, error);
}

gboolean
pv_conformance_suits_fast_path (const PvConformanceCase *one, PvFastPaths path)
{
  const PvPrimitive *p = &one->primitive;

  if (p->dtype != PV_DTYPE_FLOAT32 || one->must_fail)
    return FALSE;
  if (path == PV_FAST_PATH_TENSOR_CORES)
    return p->narrow_type != PV_DTYPE_UNKNOWN;
  if (path == PV_FAST_PATH_EPILOGUES)
    return pv_primitive_is_product (p) && p->n_links > 0;
  return path == PV_FAST_PATH_GRAPHS || pv_primitive_is_product (p);
}

/* What is drawn is exact in TF32 too, so no path is allowed a larger error. */
gboolean
pv_conformance_check_fast_path (const PvConformanceCase *one, const PvOpenDevice *device, PvFastPaths path,
                                gboolean *is_taken, GError **error)
{
  gboolean agrees;

  g_return_val_if_fail (device != NULL, FALSE);
  g_return_val_if_fail (is_taken != NULL, FALSE);

  agrees = check (one, device, &path, device, error);
  *is_taken = path != 0;
  return agrees;
}
