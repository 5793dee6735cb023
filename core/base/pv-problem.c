#include "core/base/pv-problem.h"

static void
clear_problem (gpointer data)
{
  PvProblem *problem = data;

  g_free (problem->message);
}

GArray *
pv_problems_new (void)
{
  GArray *problems = g_array_new (FALSE, FALSE, sizeof (PvProblem));

  g_array_set_clear_func (problems, clear_problem);
  return problems;
}

PvProblem *
pv_problems_add (GArray *problems, PvProblemKind kind, guint node, const char *format, ...)
{
  PvProblem problem = { .kind = kind, .node = node, .blames_node = node != G_MAXUINT, .asker = G_MAXUINT };
  va_list args;

  va_start (args, format);
  problem.message = g_strdup_vprintf (format, args);
  va_end (args);
  g_array_append_val (problems, problem);
  return pv_problems_get (problems, problems->len - 1);
}

void
pv_problems_add_copy (GArray *problems, const PvProblem *problem)
{
  PvProblem copy = *problem;

  copy.message = g_strdup (problem->message);
  g_array_append_val (problems, copy);
}
