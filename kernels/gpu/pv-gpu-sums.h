/* The kernels in which each element of the output comes from many; see pv-gpu-kernels.h. */
#pragma once

/* What one thread takes of a line of [outer, length, inner]. The output is [outer, n_parts, inner], and a
 * team has one element of that. All threads of all parts take turns along the line, so that neighbours read
 * neighbouring addresses. */
typedef struct
{
  gint64 row;
  gint64 column;
  gint64 first_turn;
  gint64 n_takers;
} Share;

PV_INLINE Share
find_share (PV_CONSTANT PvKernelArgs *args, Member member)
{
  Share share;

  share.row = member.item;
  share.column = pv_take_digit (&share.row, args->radices[PV_RADIX_INNER]);
  share.first_turn =
      pv_take_digit (&share.row, args->radices[PV_RADIX_MIDDLE]) * args->teams.size + member.rank;
  share.n_takers = args->n_parts * args->teams.size;
  return share;
}

/* A turn is a vector. */
PV_INLINE T
fold_adjacent (PvReducer reducer, PV_GLOBAL const T *line, gint64 length, Share share)
{
  gint64 step = share.n_takers * PV_VECTOR_LENGTH;
  gint64 k = share.first_turn * PV_VECTOR_LENGTH;
  T result = get_start (reducer);

  /* Two loads at a time hide more of the memory's delay. */
  for (; IS_ALIGNED (line) && k + step + PV_VECTOR_LENGTH <= length; k += 2 * step)
    {
      Vector first = *(PV_GLOBAL const Vector *) (line + k);
      Vector second = *(PV_GLOBAL const Vector *) (line + k + step);

      result = fold_vector (reducer, fold_vector (reducer, result, first), second);
    }
  for (; k < length; k += step)
    result = fold_vector (reducer, result, load (line + k, count_in_vector (k, length), get_start (reducer)));
  return result;
}

/* A turn is an element, and several are loaded at a time. */
PV_INLINE T
fold_apart (PV_CONSTANT PvReduce *p, PV_GLOBAL const T *line, Share share)
{
  T start = get_start (p->reducer);
  T result = start;

  for (gint64 at = share.first_turn; at < p->length;)
    {
      Vector vector;

      FOR_EACH_ELEMENT (k)
        {
          vector.at[k] = at < p->length ? line[at * p->inner] : start;
          at += share.n_takers;
        }
      result = fold_vector (p->reducer, result, vector);
    }
  return result;
}

PV_BLOCK_KERNEL (reduce, Partials)
{
  PV_CONSTANT PvReduce *p = &args->p.reduce;
  Member member = join_team (&args->teams, thread);
  T result = get_start (p->reducer);

  if (member.has_item)
    {
      Share share = find_share (args, member);
      PV_GLOBAL const T *line = IN (T, 0) + share.row * p->length * p->inner + share.column;

      result =
          p->inner == 1 ? fold_adjacent (p->reducer, line, p->length, share) : fold_apart (p, line, share);
    }

  result = fold_in_team (&args->teams, member, memory, p->reducer, result);
  if (member.has_item && member.rank == 0)
    OUT (T)[member.item] = p->reducer == PV_REDUCER_MEAN ? result / (T) args->n_averaged : result;
}

typedef struct
{
  T value;
  gint64 position;
} Candidate;

typedef struct
{
  Candidate by_lane[PV_BLOCK_SIZE];
} Candidates;

/* A NaN never wins, and of two equals the first does. */
PV_INLINE Candidate
pick (PvReducer reducer, Candidate best, Candidate other)
{
  gboolean is_better = reducer == PV_REDUCER_ARG_MAX ? other.value > best.value : other.value < best.value;

  if (is_better || (other.value == best.value && other.position < best.position))
    return other;
  return best;
}

PV_INLINE Candidate
find_in_share (PV_GLOBAL char *const *slots, PV_CONSTANT PvKernelArgs *args, Share share, Candidate best)
{
  PV_CONSTANT PvReduce *p = &args->p.reduce;
  gint64 n_turns = args->n_candidates > 0 ? args->n_candidates : p->length;

  for (gint64 turn = share.first_turn; turn < n_turns; turn += share.n_takers)
    {
      Candidate other;

      other.position = turn;
      if (args->n_candidates > 0)
        other.position = IN (gint64, 1)[(share.row * n_turns + turn) * p->inner + share.column];
      other.value = IN (T, 0)[(share.row * p->length + other.position) * p->inner + share.column];
      best = pick (p->reducer, best, other);
    }
  return best;
}

/* The reductions that give a position. */
PV_BLOCK_KERNEL (find, Candidates)
{
  PV_CONSTANT PvTeams *teams = &args->teams;
  PvReducer reducer = args->p.reduce.reducer;
  Member member = join_team (teams, thread);
  Candidate best = { .value = get_start (reducer), .position = 0 };

  if (member.has_item)
    best = find_in_share (slots, args, find_share (args, member), best);
  memory->by_lane[thread.lane] = best;
  PV_BARRIER ();

  if (member.rank < teams->n_leaders)
    {
      for (guint rank = member.rank + teams->n_leaders; rank < teams->size; rank += teams->n_leaders)
        best = pick (reducer, best, memory->by_lane[get_lane (member, rank)]);
      memory->by_lane[thread.lane] = best;
    }
  PV_BARRIER ();

  if (member.has_item && member.rank == 0)
    {
      for (guint rank = 1; rank < teams->n_leaders; rank++)
        best = pick (reducer, best, memory->by_lane[get_lane (member, rank)]);
      OUT (gint64)[member.item] = best.position;
    }
}

/* An item is one line. */
PV_SOLO_KERNEL (scan)
{
  PV_CONSTANT PvReduce *p = &args->p.scan.reduce;
  gint64 start = i / p->inner * p->length * p->inner + i % p->inner;
  T result = get_start (p->reducer);

  for (gint64 k = 0; k < p->length; k++)
    {
      gint64 at = start + (args->p.scan.is_reversed ? p->length - 1 - k : k) * p->inner;
      T next = fold (p->reducer, result, IN (T, 0)[at]);

      OUT (T)[at] = args->p.scan.is_exclusive ? result : next;
      result = next;
    }
}

/* For integers, which no BLAS has. */
PV_SOLO_KERNEL (multiply)
{
  PV_CONSTANT PvGemm *g = &args->p.gemm;
  gint64 column = i % g->n;
  gint64 row = i / g->n % g->m;
  gint64 product = i / g->n / g->m;
  gint64 a_row_step = g->transpose_a ? 1 : g->a.leading;
  gint64 a_column_step = g->transpose_a ? g->a.leading : 1;
  gint64 b_row_step = g->transpose_b ? 1 : g->b.leading;
  gint64 b_column_step = g->transpose_b ? g->b.leading : 1;
  PV_GLOBAL const T *a = IN (T, 0) + pv_matrices_locate (g->a, g->batch, product) + row * a_row_step;
  PV_GLOBAL const T *b = IN (T, 1) + pv_matrices_locate (g->b, g->batch, product) + column * b_column_step;
  T sum = 0;

  for (gint64 k = 0; k < g->k; k++)
    sum += a[k * a_column_step] * b[k * b_row_step];
  OUT (T)[pv_matrices_locate (g->out, g->batch, product) + row * g->out.leading + column] = sum;
}
