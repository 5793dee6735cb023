/* A few elements in a thread's registers, and the operands that they are read from; see pv-gpu-kernels.h. */
#pragma once

typedef struct __attribute__ ((aligned (PV_WIDEST_LOAD)))
{
  T at[PV_VECTOR_LENGTH];
} Vector;

/* Compilers unroll this, as they have to if a vector is to stay in registers. */
#define FOR_EACH_ELEMENT(k) for (int k = 0; k < PV_VECTOR_LENGTH; k++)

/* The host cannot settle this, since an operand may lie elsewhere at each launch. */
#define IS_ALIGNED(pointer) ((size_t) (pointer) % PV_WIDEST_LOAD == 0)

/* The length of the vector at @start, in a run of @length elements. */
PV_INLINE int
count_in_vector (gint64 start, gint64 length)
{
  return length - start < PV_VECTOR_LENGTH ? (int) (length - start) : PV_VECTOR_LENGTH;
}

PV_INLINE Vector
repeat (T value)
{
  Vector vector;

  FOR_EACH_ELEMENT (k)
    vector.at[k] = value;
  return vector;
}

/* Reads @n elements, and fills up with @filler. */
PV_INLINE Vector
load (PV_GLOBAL const T *from, int n, T filler)
{
  Vector vector;

  if (n == PV_VECTOR_LENGTH && IS_ALIGNED (from))
    return *(PV_GLOBAL const Vector *) from;
  FOR_EACH_ELEMENT (k)
    vector.at[k] = k < n ? from[k] : filler;
  return vector;
}

PV_INLINE void
store (PV_GLOBAL T *to, int n, Vector vector)
{
  if (n == PV_VECTOR_LENGTH && IS_ALIGNED (to))
    {
      *(PV_GLOBAL Vector *) to = vector;
      return;
    }
  FOR_EACH_ELEMENT (k)
    if (k < n)
      to[k] = vector.at[k];
}

/* As pv_broadcast_locate() does it. */
PV_INLINE gint64
locate (PV_CONSTANT PvReading *reading, gint64 i)
{
  gint64 period = i;

  if (reading->spread == PV_SPREAD_DENSE)
    return i;
  pv_take_digit (&period, reading->period);
  pv_take_digit (&i, reading->inner);
  return period * reading->length.value + pv_take_digit (&i, reading->length);
}

/* What an @operand has for the @n elements of the output from @i on. */
PV_INLINE Vector
read_operand (PV_GLOBAL char *const *slots, PV_CONSTANT PvKernelArgs *args, guint operand, gint64 i, int n)
{
  PV_CONSTANT PvReading *reading = &args->readings[operand];
  PV_GLOBAL const T *first = IN (T, operand) + locate (reading, i);
  Vector vector;

  if (reading->spread == PV_SPREAD_DENSE || reading->spread == PV_SPREAD_ADJACENT)
    return load (first, n, 0);

  vector = repeat (*first);
  if (reading->spread == PV_SPREAD_SAME)
    return vector;
  for (int k = 1; k < PV_VECTOR_LENGTH; k++)
    if (k < n)
      vector.at[k] = IN (T, operand)[locate (reading, i + k)];
  return vector;
}
