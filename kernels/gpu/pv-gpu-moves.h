/* The kernels that move or convert elements; see pv-gpu-kernels.h. */
#pragma once

typedef struct __attribute__ ((aligned (PV_WIDEST_LOAD)))
{
  guint32 words[PV_WIDEST_LOAD / sizeof (guint32)];
} WidestLoad;

PV_INLINE guint64
load_bits (PV_GLOBAL const char *from, gint64 size)
{
  if (size == sizeof (guint32))
    return *(PV_GLOBAL const guint32 *) from;
  if (size == sizeof (guint64))
    return *(PV_GLOBAL const guint64 *) from;
  if (size == sizeof (guint16))
    return *(PV_GLOBAL const guint16 *) from;
  return *(PV_GLOBAL const guint8 *) from;
}

PV_INLINE void
store_bits (PV_GLOBAL char *to, gint64 size, guint64 bits)
{
  if (size == sizeof (guint32))
    *(PV_GLOBAL guint32 *) to = (guint32) bits;
  else if (size == sizeof (guint64))
    *(PV_GLOBAL guint64 *) to = bits;
  else if (size == sizeof (guint16))
    *(PV_GLOBAL guint16 *) to = (guint16) bits;
  else
    *(PV_GLOBAL guint8 *) to = (guint8) bits;
}

/* Copies element @from of an @operand to element @to of the output. */
PV_INLINE void
move_element (PV_GLOBAL char *const *slots, gint64 size, int operand, gint64 from, gint64 to)
{
  PV_GLOBAL const char *source = IN (char, operand) + from * size;
  PV_GLOBAL char *target = OUT (char) + to * size;

  if (size < PV_WIDEST_LOAD)
    store_bits (target, size, load_bits (source, size));
  else if (IS_ALIGNED (source) && IS_ALIGNED (target))
    *(PV_GLOBAL WidestLoad *) target = *(PV_GLOBAL const WidestLoad *) source;
  else
    for (int k = 0; k < PV_WIDEST_LOAD; k++)
      target[k] = source[k];
}

/* One element of a copy, at both of its ends. */
typedef struct
{
  gint64 from;
  gint64 to;
} Ends;

/* Where the first @n_axes of the copy lead, for the position on them that has the number @i. */
PV_INLINE Ends
find_ends (PV_CONSTANT PvKernelArgs *args, int n_axes, gint64 i)
{
  PV_CONSTANT PvStridedCopy *p = &args->p.copy;
  Ends ends = { .from = p->from.offset, .to = p->to.offset };

  PV_KEEP_ROLLED
  for (int axis = n_axes - 1; axis >= 0; axis--)
    {
      gint64 index = axis > 0 ? pv_take_digit (&i, args->radices[axis]) : i;

      ends.from += index * p->from.stride[axis];
      ends.to += index * p->to.stride[axis];
    }
  return ends;
}

PV_SOLO_KERNEL (copy)
{
  Ends ends = find_ends (args, args->p.copy.shape.rank, i);

  move_element (slots, args->element_size, 0, ends.from, ends.to);
}

/* The spare column puts the elements of a column into different banks of the memory. */
typedef struct
{
  guint64 bits[PV_TILE_SIDE][PV_TILE_SIDE + 1];
} Tile;

#define TILE_ELEMENTS_PER_THREAD (PV_TILE_SIDE * PV_TILE_SIDE / PV_BLOCK_SIZE)

/* For a copy whose source is adjacent along the last axis but one, the rows, and whose target is along the
 * last. An item is a tile, which its block reads by columns and writes by rows. Those two radices count
 * tiles.
 */
PV_BLOCK_KERNEL (transpose, Tile)
{
  PV_CONSTANT PvStridedCopy *p = &args->p.copy;
  int last = p->shape.rank - 1;
  gint64 size = args->element_size;
  gint64 rest = thread.block;
  gint64 left = pv_take_digit (&rest, args->radices[last]) * PV_TILE_SIDE;
  gint64 top = pv_take_digit (&rest, args->radices[last - 1]) * PV_TILE_SIDE;
  gint64 n_rows = thread.block < thread.n_items ? p->shape.dim[last - 1] - top : 0;
  gint64 n_columns = p->shape.dim[last] - left;
  Ends corner = find_ends (args, last - 1, rest);
  guint64 bits[TILE_ELEMENTS_PER_THREAD];

  corner.from += left * p->from.stride[last] + top;
  corner.to += top * p->to.stride[last - 1] + left;

  /* All loads are under way before the first is needed. */
  for (guint k = 0; k < TILE_ELEMENTS_PER_THREAD; k++)
    {
      guint row = (k * PV_BLOCK_SIZE + thread.lane) % PV_TILE_SIDE;
      guint column = (k * PV_BLOCK_SIZE + thread.lane) / PV_TILE_SIDE;

      bits[k] = 0;
      if (row < n_rows && column < n_columns)
        bits[k] = load_bits (IN (char, 0) + (corner.from + column * p->from.stride[last] + row) * size, size);
    }
  for (guint k = 0; k < TILE_ELEMENTS_PER_THREAD; k++)
    {
      guint row = (k * PV_BLOCK_SIZE + thread.lane) % PV_TILE_SIDE;
      guint column = (k * PV_BLOCK_SIZE + thread.lane) / PV_TILE_SIDE;

      memory->bits[row][column] = bits[k];
    }
  PV_BARRIER ();

  for (guint k = 0; k < TILE_ELEMENTS_PER_THREAD; k++)
    {
      guint row = (k * PV_BLOCK_SIZE + thread.lane) / PV_TILE_SIDE;
      guint column = (k * PV_BLOCK_SIZE + thread.lane) % PV_TILE_SIDE;

      if (row < n_rows && column < n_columns)
        store_bits (OUT (char) + (corner.to + row * p->to.stride[last - 1] + column) * size, size,
                    memory->bits[row][column]);
    }
}

#define WIDEN_IF_GIVEN(ID, From, size, WIDE, class) \
  if (args->p.dtype == PV_DTYPE_##ID)               \
    return (T) PV_WIDEN_##class(IN (From, 0)[i]);

PV_INLINE T
read_widened (PV_GLOBAL char *const *slots, PV_CONSTANT PvKernelArgs *args, gint64 i)
{
  PV_NARROW_TYPES (WIDEN_IF_GIVEN)
  return IN (T, 0)[i];
}

#define CAST_IF_WANTED(ID, suffix, To, size, class) \
  if (args->p.cast == PV_DTYPE_##ID)                \
    OUT (To)[i] = PV_CAST_TO_##class(To, x);
#define NARROW_IF_WANTED(ID, To, size, WIDE, class) \
  if (args->p.cast == PV_DTYPE_##ID)                \
    OUT (To)[i] = PV_CAST_TO_NARROW (To, class, x);

PV_SOLO_KERNEL (cast)
{
  T x = read_widened (slots, args, i);

  PV_COMPUTED_TYPES (CAST_IF_WANTED)
  PV_NARROW_TYPES (NARROW_IF_WANTED)
}

PV_SOLO_KERNEL (select)
{
  if (IN (guint8, 2)[locate (&args->readings[2], i)])
    move_element (slots, args->element_size, 0, locate (&args->readings[0], i), i);
  else
    move_element (slots, args->element_size, 1, locate (&args->readings[1], i), i);
}

PV_SOLO_KERNEL (gather)
{
  PV_CONSTANT PvGather *p = &args->p.gather;
  gint64 row = i;
  gint64 column = pv_take_digit (&row, args->radices[PV_RADIX_INNER]);
  gint64 index = pv_take_digit (&row, args->radices[PV_RADIX_MIDDLE]);
  gint64 batch = row;
  gint64 picked;

  pv_take_digit (&batch, args->radices[PV_RADIX_OUTER]);
  picked = IN (gint64, 1)[batch * p->n_indices + index];
  if (picked < 0 || picked >= p->length)
    FAULT = 1;
  else
    move_element (slots, args->element_size, 0, (row * p->length + picked) * p->inner + column, i);
}
