#include "core/run/pv-memory.h"

/* Enough for the widest vectors, and for what GPUs ask of an address. */
#define ALIGNMENT 256

typedef struct
{
  gsize offset;
  gsize size;
} Gap;

typedef enum
{
  UNBORN,
  ALIVE,
  DEAD,
} State;

typedef struct
{
  const PvProgram *program;
  const guint8 *is_in_workspace;
  PvWorkspace *workspaces;
  GArray **gaps;  /* by device, arrays of Gap; in order, and no two touch */
  gsize *offsets; /* by buffer */
  guint8 *states; /* by buffer, a State */
} Layout;

static gsize
get_padded_size (const PvBuffer *buffer)
{
  return (buffer->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static gsize
get_end (const Gap *gap)
{
  return gap->offset + gap->size;
}

/* The smallest gap that is large enough. Failing that, the gap that the workspace ends in, since it can grow.
 * NULL if there is neither. */
static Gap *
choose_gap (GArray *gaps, const PvWorkspace *workspace, gsize size)
{
  Gap *best = NULL;
  Gap *last = NULL;

  for (guint i = 0; i < gaps->len; i++)
    {
      last = &g_array_index (gaps, Gap, i);
      if (last->size >= size && (!best || last->size < best->size))
        best = last;
    }
  if (best)
    return best;
  if (last && get_end (last) == workspace->size)
    return last;
  return NULL;
}

/* Gives the offset of @size free bytes. The workspace grows if it has to. */
static gsize
take_space (GArray *gaps, PvWorkspace *workspace, gsize size)
{
  Gap *gap = choose_gap (gaps, workspace, size);
  gsize offset = gap ? gap->offset : workspace->size;

  if (gap && gap->size > size)
    *gap = (Gap){ .offset = offset + size, .size = gap->size - size };
  else if (gap)
    g_array_remove_index (gaps, (guint) (gap - (Gap *) gaps->data));
  workspace->size = MAX (workspace->size, offset + size);
  return offset;
}

static void
return_space (GArray *gaps, Gap freed)
{
  guint at = 0;

  while (at < gaps->len && get_end (&g_array_index (gaps, Gap, at)) < freed.offset)
    at++;

  /* The gaps that touch it become a part of it. */
  while (at < gaps->len && g_array_index (gaps, Gap, at).offset <= get_end (&freed))
    {
      Gap neighbour = g_array_index (gaps, Gap, at);

      freed = (Gap){ .offset = MIN (freed.offset, neighbour.offset), .size = freed.size + neighbour.size };
      g_array_remove_index (gaps, at);
    }
  g_array_insert_val (gaps, at, freed);
}

static void
give_space (Layout *self, guint index)
{
  const PvBuffer *buffer = pv_program_get_buffer (self->program, index);
  PvWorkspace *workspace = &self->workspaces[buffer->device];

  if (!self->is_in_workspace[index] || buffer->size == 0 || self->states[index] != UNBORN)
    return;

  self->states[index] = ALIVE;
  self->offsets[index] = take_space (self->gaps[buffer->device], workspace, get_padded_size (buffer));
  if (workspace->largest == PV_NONE
      || buffer->size > pv_program_get_buffer (self->program, workspace->largest)->size)
    workspace->largest = index;
}

static void
free_space (Layout *self, guint index)
{
  const PvBuffer *buffer = pv_program_get_buffer (self->program, index);

  if (self->states[index] != ALIVE)
    return;
  self->states[index] = DEAD;
  return_space (self->gaps[buffer->device],
                (Gap){ .offset = self->offsets[index], .size = get_padded_size (buffer) });
}

/* What works element by element writes over an operand that it is the last to read, which is in the cache. */
static void
try_to_overwrite (Layout *self, const PvInstruction *instruction, guint operand)
{
  if (!self->is_in_workspace[instruction->out] || self->states[instruction->out] != UNBORN
      || self->states[operand] != ALIVE)
    return;
  if (!pv_program_can_overwrite (self->program, instruction, operand))
    return;
  self->offsets[instruction->out] = self->offsets[operand];
  self->states[instruction->out] = ALIVE;
  self->states[operand] = DEAD;
}

/* By buffer: the last instruction of its own device that touches it. */
static guint *
find_last_uses (const PvProgram *program)
{
  guint *last = g_new (guint, program->buffers->len + 1);

  for (guint i = 0; i < program->instructions->len; i++)
    {
      const PvInstruction *instruction = pv_program_get_instruction (program, i);

      if (instruction->out != PV_NONE)
        last[instruction->out] = instruction->kind == PV_INSTRUCTION_SEND ? PV_NONE : i;
      for (guint k = 0; k < instruction->n_in; k++)
        last[instruction->in[k]] = i;
    }
  return last;
}

static void
play_step (Layout *self)
{
  const PvProgram *program = self->program;
  g_autofree guint *last_uses = find_last_uses (program);

  /* A sender never waits for its receiver, so the room for what it sends has to be there from the start. */
  for (guint i = 0; i < program->instructions->len; i++)
    if (pv_program_get_instruction (program, i)->kind == PV_INSTRUCTION_SEND)
      give_space (self, pv_program_get_instruction (program, i)->out);

  for (guint i = 0; i < program->instructions->len; i++)
    {
      const PvInstruction *instruction = pv_program_get_instruction (program, i);

      if (instruction->out != PV_NONE)
        {
          for (guint k = 0; k < instruction->n_in; k++)
            if (last_uses[instruction->in[k]] == i)
              try_to_overwrite (self, instruction, instruction->in[k]);
          give_space (self, instruction->out);
          if (last_uses[instruction->out] == i)
            free_space (self, instruction->out);
        }
      for (guint k = 0; k < instruction->n_in; k++)
        if (last_uses[instruction->in[k]] == i)
          free_space (self, instruction->in[k]);
    }
}

gsize *
pv_memory_lay_out (const PvProgram *program, const guint8 *is_in_workspace, PvWorkspace *workspaces,
                   guint n_devices)
{
  g_autoptr (GPtrArray) gaps = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autofree guint8 *states = g_new0 (guint8, program->buffers->len + 1);
  gsize *offsets = g_new0 (gsize, program->buffers->len + 1);

  for (guint i = 0; i < n_devices; i++)
    {
      workspaces[i] = (PvWorkspace){ .size = 0, .largest = PV_NONE };
      g_ptr_array_add (gaps, g_array_new (FALSE, FALSE, sizeof (Gap)));
    }
  play_step (&(Layout){ .program = program,
                        .is_in_workspace = is_in_workspace,
                        .workspaces = workspaces,
                        .gaps = (GArray **) gaps->pdata,
                        .offsets = offsets,
                        .states = states });
  return offsets;
}
