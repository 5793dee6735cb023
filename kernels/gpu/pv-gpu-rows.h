/* The kernels that scale each row by what they measure of it; see pv-gpu-kernels.h. A team goes over its row
 * three times, but only the first has to reach beyond the caches. Each element is read by the one thread that
 * writes it, so the output may be the operand. */
#pragma once

/* One thread's vectors of a row. */
typedef struct
{
  gint64 start; /* of the row */
  int first;
  int step;
  int end;
} RowShare;

#define FOR_EACH_VECTOR(at, share) for (int at = (share).first; at < (share).end; at += (share).step)

PV_INLINE RowShare
find_row_share (PV_CONSTANT PvKernelArgs *args, Member member)
{
  RowShare share;

  share.start = member.item * args->p.rows.length;
  share.first = (int) member.rank * PV_VECTOR_LENGTH;
  share.step = (int) args->teams.size * PV_VECTOR_LENGTH;
  share.end = member.has_item ? (int) args->p.rows.length : 0;
  return share;
}

PV_INLINE Vector
load_from_row (PV_GLOBAL char *const *slots, RowShare share, int at, T filler)
{
  return load (IN (T, 0) + share.start + at, count_in_vector (at, share.end), filler);
}

/* e to the power of (x - @highest), times @factor. */
PV_INLINE Vector
exponentiate (Vector x, T highest, T factor)
{
  FOR_EACH_ELEMENT (k)
    x.at[k] = pv_compute_EXP (x.at[k] - highest, 0) * factor;
  return x;
}

PV_BLOCK_KERNEL (softmax, Partials)
{
  Member member = join_team (&args->teams, thread);
  RowShare share = find_row_share (args, member);
  T highest = LOWEST;
  T sum = 0;
  T gain;

  FOR_EACH_VECTOR (at, share)
    highest = fold_vector (PV_REDUCER_MAX, highest, load_from_row (slots, share, at, LOWEST));
  highest = fold_in_team (&args->teams, member, memory, PV_REDUCER_MAX, highest);

  FOR_EACH_VECTOR (at, share)
    sum = fold_vector (PV_REDUCER_SUM, sum,
                       exponentiate (load_from_row (slots, share, at, LOWEST), highest, 1));
  gain = pv_compute_RECIPROCAL (fold_in_team (&args->teams, member, memory, PV_REDUCER_SUM, sum), 0);

  FOR_EACH_VECTOR (at, share)
    store (OUT (T) + share.start + at, count_in_vector (at, share.end),
           exponentiate (load_from_row (slots, share, at, LOWEST), highest, gain));
}

/* Its chain is light. */
PV_BLOCK_KERNEL (normalise, Partials)
{
  Chain chain = { .first_operand = 1, .is_light = 1 };
  Member member = join_team (&args->teams, thread);
  RowShare share = find_row_share (args, member);
  T length = (T) args->p.rows.length;
  T sum = 0;
  T squares = 0;
  T mean;
  T gain;

  if (args->p.rows.is_centred)
    FOR_EACH_VECTOR (at, share)
      sum = fold_vector (PV_REDUCER_SUM, sum, load_from_row (slots, share, at, 0));
  mean = fold_in_team (&args->teams, member, memory, PV_REDUCER_SUM, sum) / length;

  FOR_EACH_VECTOR (at, share)
    {
      Vector x = load_from_row (slots, share, at, mean);

      FOR_EACH_ELEMENT (k)
        squares += (x.at[k] - mean) * (x.at[k] - mean);
    }
  squares = fold_in_team (&args->teams, member, memory, PV_REDUCER_SUM, squares);
  gain = pv_compute_RSQRT (squares / length + (T) args->p.rows.epsilon, 0);

  FOR_EACH_VECTOR (at, share)
    {
      Vector x = load_from_row (slots, share, at, mean);

      FOR_EACH_ELEMENT (k)
        x.at[k] = (x.at[k] - mean) * gain;
      finish_vector (slots, args, chain, x, share.start + at, count_in_vector (at, share.end));
    }
}
