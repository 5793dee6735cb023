#include "core/place/pv-script.h"

PvScript *
pv_script_new (void)
{
  PvScript *self = g_new (PvScript, 1);

  *self = (PvScript){
    .statements = g_array_new (FALSE, FALSE, sizeof (PvStatement)),
    .values = g_array_new (FALSE, FALSE, sizeof (PvScriptValue)),
    .node = PV_NONE,
    .pivot = PV_NONE,
    .open_loops = g_array_new (FALSE, FALSE, sizeof (guint)),
    .arena = pv_arena_new (NULL),
  };
  return self;
}

void
pv_script_free (PvScript *self)
{
  g_return_if_fail (self != NULL);

  g_array_unref (self->statements);
  g_array_unref (self->values);
  g_array_unref (self->open_loops);
  pv_arena_unref (self->arena);
  g_free (self);
}

/* A copy of @list in the arena, with @extra at its end unless that is PV_NONE. */
static PvValueList
keep_list (PvScript *self, PvValueList list, guint extra)
{
  guint *items = pv_arena_new0 (self->arena, guint, list.n + 1);

  for (guint i = 0; i < list.n; i++)
    items[i] = list.items[i];
  items[list.n] = extra;
  return (PvValueList){ .items = items, .n = extra == PV_NONE ? list.n : list.n + 1 };
}

static gboolean
can_be_passed_over (const PvScript *self, const PvStatement *statement)
{
  if (statement->kind == PV_STATEMENT_TEST)
    statement = pv_script_get_statement (self, statement->start);
  for (guint i = 0; i < pv_statement_count_reads (statement); i++)
    {
      guint value = pv_statement_get_read (statement, i);

      if (value != PV_NONE && pv_script_get_value (self, value)->can_be_dead)
        return TRUE;
    }
  return FALSE;
}

PvStatement *
pv_script_add (PvScript *self, PvStatement draft, const PvSlot *types)
{
  gboolean can_be_dead;

  draft.node = self->node;
  draft.device = self->device;
  draft.is_in_loop = self->open_loops->len > 0;
  draft.in = keep_list (self, draft.in, PV_NONE);
  draft.awaited = keep_list (self, draft.awaited, self->pivot);
  draft.first_out = self->values->len;
  draft.news = PV_NONE;
  can_be_dead = draft.kind == PV_STATEMENT_SWITCH || can_be_passed_over (self, &draft);

  for (guint i = 0; i < draft.n_out; i++)
    {
      PvScriptValue value =
          types
              ? (PvScriptValue){ .dtype = types[i].dtype, .is_ref = types[i].is_ref, .device = self->device }
              : *pv_script_get_value (self, draft.in.items[draft.in.n - draft.n_out + i]);

      value.can_be_dead = can_be_dead;
      value.is_invariant = FALSE;
      value.maker = self->statements->len;
      g_array_append_val (self->values, value);
    }
  g_array_append_val (self->statements, draft);
  return pv_script_get_statement (self, self->statements->len - 1);
}

void
pv_script_add_fetch (PvScript *self, guint value)
{
  PvStatement fetch = { .kind = PV_STATEMENT_FETCH, .in = PV_ONE_VALUE (value), .fetch = self->n_fetches++ };

  pv_script_add (self, fetch, NULL);
}

guint
pv_script_get_news (PvScript *self, guint position)
{
  PvStatement *statement = pv_script_get_statement (self, position);
  PvScriptValue news = { .device = statement->device, .maker = position };

  if (statement->news == PV_NONE)
    {
      news.can_be_dead = can_be_passed_over (self, statement);
      statement->news = self->values->len;
      g_array_append_val (self->values, news);
    }
  return statement->news;
}

guint
pv_script_add_copy (PvScript *self, guint value, PvEndpoint sent)
{
  PvSlot type = { .dtype =
                      sent.port == PV_CONTROL ? PV_DTYPE_UNKNOWN : pv_script_get_value (self, value)->dtype };
  PvStatement draft = { .kind = PV_STATEMENT_COPY, .in = PV_ONE_VALUE (value), .n_out = 1, .sent = sent };

  return pv_script_add (self, draft, &type)->first_out;
}

guint
pv_script_dereference (PvScript *self, guint value)
{
  PvSlot type = { .dtype = pv_script_get_value (self, value)->dtype };
  PvStatement draft = { .kind = PV_STATEMENT_READ, .in = PV_ONE_VALUE (value), .n_out = 1 };

  if (!pv_script_get_value (self, value)->is_ref)
    return value;
  return pv_script_add (self, draft, &type)->first_out;
}

guint
pv_script_start_loop (PvScript *self, PvValueList initial, PvValueList awaited)
{
  PvStatement draft = { .kind = PV_STATEMENT_LOOP,
                        .in = initial,
                        .awaited = awaited,
                        .n_out = initial.n,
                        .start = self->statements->len };
  guint first = pv_script_add (self, draft, NULL)->first_out;

  g_array_append_val (self->open_loops, draft.start);
  return first;
}

static guint
get_innermost_loop (const PvScript *self)
{
  return g_array_index (self->open_loops, guint, self->open_loops->len - 1);
}

guint
pv_script_add_test (PvScript *self, PvValueList in)
{
  PvStatement draft = {
    .kind = PV_STATEMENT_TEST, .in = in, .n_out = in.n - 1, .start = get_innermost_loop (self)
  };

  return pv_script_add (self, draft, NULL)->first_out;
}

static gboolean
only_forwards (const PvStatement *statement)
{
  if (statement->kind == PV_STATEMENT_OP)
    return statement->op->infer == pv_infer_forwarded && statement->in.n >= statement->n_out;
  return statement->kind == PV_STATEMENT_PASS || statement->kind == PV_STATEMENT_COPY;
}

/* Whether @value is only @origin, handed on. */
static gboolean
comes_from (const PvScript *self, guint value, guint origin)
{
  while (value > origin)
    {
      const PvStatement *maker = pv_script_get_statement (self, pv_script_get_value (self, value)->maker);

      if (!only_forwards (maker) || value - maker->first_out >= maker->n_out)
        return FALSE;
      value = maker->in.items[value - maker->first_out];
    }
  return value == origin;
}

void
pv_script_end_loop (PvScript *self, PvValueList next)
{
  guint start = get_innermost_loop (self);
  guint first = pv_script_get_statement (self, start)->first_out;

  for (guint i = 0; i < next.n; i++)
    pv_script_get_value (self, first + i)->is_invariant = comes_from (self, next.items[i], first + i);
  pv_script_add (self, (PvStatement){ .kind = PV_STATEMENT_REPEAT, .in = next, .start = start }, NULL);
  g_array_set_size (self->open_loops, self->open_loops->len - 1);
  pv_script_get_statement (self, start)->end = self->statements->len;
  pv_script_add (self, (PvStatement){ .kind = PV_STATEMENT_END, .start = start }, NULL);
}

/* What a loop reads from outside is needed until the loop has ended. */
static void
note_use (PvScript *self, PvScriptValue *value, guint position)
{
  for (guint i = self->open_loops->len; i-- > 0;)
    if (g_array_index (self->open_loops, guint, i) > value->maker)
      position = pv_script_get_statement (self, g_array_index (self->open_loops, guint, i))->end;
  value->last_use = MAX (value->last_use, position);
}

void
pv_script_finish (PvScript *self)
{
  for (guint i = 0; i < self->values->len; i++)
    pv_script_get_value (self, i)->last_use = pv_script_get_value (self, i)->maker;

  for (guint position = 0; position < self->statements->len; position++)
    {
      const PvStatement *statement = pv_script_get_statement (self, position);

      for (guint i = 0; i < pv_statement_count_reads (statement); i++)
        if (pv_statement_get_read (statement, i) != PV_NONE)
          note_use (self, pv_script_get_value (self, pv_statement_get_read (statement, i)), position);
      if (statement->kind == PV_STATEMENT_LOOP)
        g_array_append_val (self->open_loops, position);
      if (statement->kind == PV_STATEMENT_END)
        g_array_set_size (self->open_loops, self->open_loops->len - 1);
    }
}
