/* Teams of threads that fold many values into one; see pv-gpu-kernels.h. */
#pragma once

PV_INLINE T
get_start (PvReducer reducer)
{
  switch (reducer)
    {
    case PV_REDUCER_MAX:
    case PV_REDUCER_ARG_MAX:
      return LOWEST;
    case PV_REDUCER_MIN:
    case PV_REDUCER_ARG_MIN:
      return HIGHEST;
    case PV_REDUCER_PRODUCT:
      return 1;
    case PV_REDUCER_SUM:
    case PV_REDUCER_MEAN:
      break;
    }
  return 0;
}

PV_INLINE T
fold (PvReducer reducer, T result, T x)
{
  switch (reducer)
    {
    case PV_REDUCER_MAX:
    case PV_REDUCER_ARG_MAX:
      return pv_larger (result, x);
    case PV_REDUCER_MIN:
    case PV_REDUCER_ARG_MIN:
      return pv_smaller (result, x);
    case PV_REDUCER_PRODUCT:
      return result * x;
    case PV_REDUCER_SUM:
    case PV_REDUCER_MEAN:
      break;
    }
  return result + x;
}

PV_INLINE T
fold_vector (PvReducer reducer, T result, Vector vector)
{
  T low = fold (reducer, vector.at[0], vector.at[1]);
  T high = fold (reducer, vector.at[2], vector.at[3]);

  return fold (reducer, result, fold (reducer, low, high));
}

/* A thread's place in its team. */
typedef struct
{
  gint64 item; /* of the team */
  gboolean has_item;
  guint rank;
  guint first_lane; /* of the team's members */
  guint lane_step;  /* from one member to the next */
} Member;

PV_INLINE Member
join_team (PV_CONSTANT PvTeams *teams, PvThread thread)
{
  guint n_teams = PV_BLOCK_SIZE / teams->size;
  guint team = teams->is_apart ? thread.lane % n_teams : thread.lane / teams->size;
  Member member;

  member.item = thread.block * n_teams + team;
  member.has_item = member.item < thread.n_items;
  member.rank = teams->is_apart ? thread.lane / n_teams : thread.lane % teams->size;
  member.lane_step = teams->is_apart ? n_teams : 1;
  member.first_lane = thread.lane - member.rank * member.lane_step;
  return member;
}

PV_INLINE guint
get_lane (Member member, guint rank)
{
  return member.first_lane + rank * member.lane_step;
}

/* By lane. With a place of their own for the leaders, one folding can follow another at once. */
typedef struct
{
  T of_members[PV_BLOCK_SIZE];
  T of_leaders[PV_BLOCK_SIZE];
} Partials;

/* Folds the @value of each member, and gives all of them the result. */
PV_INLINE T
fold_in_team (PV_CONSTANT PvTeams *teams, Member member, PV_LOCAL Partials *partials, PvReducer reducer,
              T value)
{
  partials->of_members[get_lane (member, member.rank)] = value;
  PV_BARRIER ();

  if (member.rank < teams->n_leaders)
    {
      for (guint rank = member.rank + teams->n_leaders; rank < teams->size; rank += teams->n_leaders)
        value = fold (reducer, value, partials->of_members[get_lane (member, rank)]);
      partials->of_leaders[get_lane (member, member.rank)] = value;
    }
  PV_BARRIER ();

  value = partials->of_leaders[get_lane (member, 0)];
  for (guint rank = 1; rank < teams->n_leaders; rank++)
    value = fold (reducer, value, partials->of_leaders[get_lane (member, rank)]);
  return value;
}
