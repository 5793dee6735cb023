#include "core/frameworks/tensorflow/expand/pv-rewrite.h"

#include <string.h>

static const char *
claim_name (PvRewrite *self, const char *wish)
{
  g_autofree char *numbered = NULL;
  const char *candidate = wish;
  char *name;

  for (guint serial = self->parts->len; g_hash_table_contains (self->names, candidate); serial++)
    {
      g_free (numbered);
      numbered = g_strdup_printf ("%s_%u", wish, serial);
      candidate = numbered;
    }
  name = pv_arena_strdup (self->arena, candidate);
  g_hash_table_add (self->names, name);
  return name;
}

PvRewriteNode *
pv_rewrite_add (PvRewrite *self, const PvNode *node, const char *name)
{
  PvRewriteNode *part = pv_arena_new0 (self->arena, PvRewriteNode, 1);

  *part = (PvRewriteNode){ .node = *node,
                           .lineage = { .written = node },
                           .site = g_hash_table_lookup (self->survey->sites, node) };
  part->node.name = claim_name (self, name);
  g_ptr_array_add (self->parts, part);
  g_ptr_array_add (self->order, part);
  return part;
}

void
pv_rewrite_connect (PvRewrite *self, PvRewritePort from, PvRewriteNode *to, guint input)
{
  PvWiring *wiring = pv_arena_new0 (self->arena, PvWiring, 1);

  *wiring = (PvWiring){
    .from = from,
    .to = to,
    .input = input,
    .next_in = to->last_in,
    .next_out = from.part->last_out,
  };
  to->last_in = from.part->last_out = wiring;
  if (from.port != PV_CONTROL)
    to->node.n_data_inputs = MAX (to->node.n_data_inputs, input + 1);
  g_ptr_array_add (self->wirings, wiring);
}

void
pv_rewrite_await (PvRewrite *self, PvRewriteNode *from, PvRewriteNode *to)
{
  pv_rewrite_connect (self, (PvRewritePort){ from, PV_CONTROL }, to, PV_NONE);
}

void
pv_rewrite_set_attr (PvRewrite *self, PvRewriteNode *part, const char *name, PvValue value)
{
  PvAttr *attrs = pv_arena_new0 (self->arena, PvAttr, part->node.n_attrs + 1);
  guint n_kept = 0;

  for (guint i = 0; i < part->node.n_attrs; i++)
    if (!g_str_equal (part->node.attrs[i].name, name))
      attrs[n_kept++] = part->node.attrs[i];
  attrs[n_kept] = (PvAttr){ name, value };
  part->node.attrs = attrs;
  part->node.n_attrs = n_kept + 1;
}

PvValue
pv_rewrite_make_label (PvRewrite *self, const PvRewriteNode *part)
{
  g_autofree char *label = g_strconcat (PV_COLOCATION_PREFIX, part->node.name, NULL);

  return (PvValue){ .kind = PV_VALUE_STRING,
                    .length = (guint) strlen (label),
                    .s = pv_arena_strdup (self->arena, label) };
}

void
pv_rewrite_tie (PvRewrite *self, PvRewriteNode *part, const PvRewriteNode *partner)
{
  PvValue label = pv_rewrite_make_label (self, partner);

  pv_rewrite_set_attr (self, part, PV_COLOCATION_ATTR,
                       (PvValue){ .kind = PV_VALUE_LIST,
                                  .length = 1,
                                  .items = pv_arena_memdup (self->arena, &label, sizeof label) });
}

PvValue
pv_rewrite_list_types (PvRewrite *self, const PvArg *args, guint n_args)
{
  PvValue *items = pv_arena_new0 (self->arena, PvValue, n_args);

  for (guint i = 0; i < n_args; i++)
    items[i] = (PvValue){ .kind = PV_VALUE_TYPE, .type = args[i].dtype };
  return (PvValue){ .kind = PV_VALUE_LIST, .length = n_args, .items = items };
}

void
pv_call_site_open (PvCallSite *self, PvRewrite *rewrite, PvRewriteNode *call)
{
  g_autoptr (GPtrArray) latest_first = g_ptr_array_new ();

  *self = (PvCallSite){
    .rewrite = rewrite,
    .call = call,
    .site = g_steal_pointer (&call->site),
    .inputs = g_new0 (PvRewritePort, call->node.n_data_inputs + 1),
    .n_inputs = call->node.n_data_inputs,
    .awaited = g_ptr_array_new (),
    .consumers = g_array_new (FALSE, FALSE, sizeof (PvWiring)),
  };
  if (self->site->is_compiled && !call->compiled_call)
    call->compiled_call = call;
  for (PvWiring *in = g_steal_pointer (&call->last_in); in; in = in->next_in)
    {
      if (in->to && in->from.port == PV_CONTROL)
        g_ptr_array_add (self->awaited, in->from.part);
      else if (in->to)
        self->inputs[in->input] = in->from;
      in->to = NULL;
    }

  for (PvWiring *out = g_steal_pointer (&call->last_out); out; out = out->next_out)
    if (out->to)
      g_ptr_array_add (latest_first, out);
  for (guint i = latest_first->len; i-- > 0;)
    {
      g_array_append_vals (self->consumers, latest_first->pdata[i], 1);
      ((PvWiring *) latest_first->pdata[i])->to = NULL;
    }
}

void
pv_call_site_clear (PvCallSite *self)
{
  g_free (self->inputs);
  g_ptr_array_unref (self->awaited);
  g_array_unref (self->consumers);
}

PvRewriteNode *
pv_call_site_add (PvCallSite *self, const PvNode *node)
{
  g_autofree char *name = g_strconcat (self->call->node.name, "/", node->name, NULL);
  PvRewriteNode *part = pv_rewrite_add (self->rewrite, node, name);

  part->owner = self->call->lineage.written ? self->call : self->call->owner;
  part->compiled_call = self->call->compiled_call;
  if (part->compiled_call)
    part->site = g_hash_table_lookup (self->rewrite->survey->compiled_sites, node);
  part->device_source = self->call;
  part->lineage.inheritance = PV_INHERITS_ALL;
  return part;
}

PvRewriteNode *
pv_call_site_add_helper (PvCallSite *self, const char *op, PvDType dtype, PvRewritePort input)
{
  g_autofree char *name = g_strconcat ("_", op, NULL);
  PvRewriteNode *part = pv_call_site_add (self, &(PvNode){ .name = name,
                                                           .op = op,
                                                           .device = g_intern_static_string (""),
                                                           .origin = self->call->node.origin });

  part->lineage.written = NULL;
  if (dtype != PV_DTYPE_UNKNOWN)
    pv_rewrite_set_attr (self->rewrite, part, "T", (PvValue){ .kind = PV_VALUE_TYPE, .type = dtype });
  if (input.part)
    pv_rewrite_connect (self->rewrite, input, part, 0);
  return part;
}

PvRewriteNode *
pv_call_site_add_no_op (PvCallSite *self)
{
  return pv_call_site_add_helper (self, "NoOp", PV_DTYPE_UNKNOWN, (PvRewritePort){ 0 });
}

void
pv_call_site_pass_awaited (PvCallSite *self, PvRewriteNode *part)
{
  for (guint i = 0; i < self->awaited->len; i++)
    pv_rewrite_await (self->rewrite, self->awaited->pdata[i], part);
}

void
pv_call_site_add_stand_in (PvCallSite *self, const PvPrototype *prototype, const PvRewritePort *outputs,
                           PvRewriteNode *done)
{
  PvRewriteNode *call = self->call;
  const PvValue *labels = pv_node_get_attr (&call->node, PV_COLOCATION_ATTR);

  call->node = (PvNode){ .name = call->node.name,
                         .op = prototype->n_outputs > 0 ? "IdentityN" : "NoOp",
                         .device = call->node.device,
                         .origin = call->node.origin };
  call->lineage.stands_in = TRUE;
  if (prototype->n_outputs > 0)
    pv_rewrite_set_attr (self->rewrite, call, "T",
                         pv_rewrite_list_types (self->rewrite, prototype->outputs, prototype->n_outputs));

  /* A compiled call has kept its turn, and keeps its colocation too. */
  if (call->compiled_call != call)
    g_ptr_array_add (self->rewrite->order, call);
  else if (labels)
    pv_rewrite_set_attr (self->rewrite, call, PV_COLOCATION_ATTR, *labels);
  for (guint i = 0; i < prototype->n_outputs; i++)
    pv_rewrite_connect (self->rewrite, outputs[i], call, i);
  pv_rewrite_await (self->rewrite, done, call);
}

void
pv_call_site_close (PvCallSite *self, const PvRewritePort *outputs, PvRewriteNode *done)
{
  for (guint i = 0; i < self->consumers->len; i++)
    {
      const PvWiring *old = &g_array_index (self->consumers, PvWiring, i);
      PvRewritePort from = old->from;

      if (self->call->compiled_call != self->call)
        from = from.port == PV_CONTROL ? (PvRewritePort){ done, PV_CONTROL } : outputs[from.port];
      pv_rewrite_connect (self->rewrite, from, old->to, old->input);
    }
}
