/* Logs come pasted, wrapped and mixed with other output, so this does not go by lines. It finds each full
 * device name, and looks at the words round it. */
#include <string.h>

#include "core/base/pv-error.h"
#include "core/frameworks/tensorflow/files/pv-tf-observation.h"

#define DEVICE_PATTERN \
  "/job:\\w+/replica:\\d+/task:\\d+/(?:device:)?[A-Za-z_]+:\\d+?(?=\\d{4}-\\d\\d-\\d\\d |\\D|$)"

#define NOT_IN_NAMES " \t\r\n\"'`:|])"

/* What follows a device in the lines that say which card it is. */
#define CARD_PATTERN                                                                                                   \
  "(?: with \\d+ MB memory[):]?)?\\s+-(?:>|&gt;)\\s+(?:physical GPU \\()?device:\\s+(\\d+),\\s+name:\\s+([^,]{1,80})," \
  "\\s+pci\\s+bus\\s+id:\\s+([0-9A-Fa-f:.]+)"
#define RANK_PATTERN "\\[(?:\\d+,)?(\\d+)\\](?:<|&lt;)std"
#define MAX_CARD_LINE 400
#define MAX_CARDS 1024

typedef struct
{
  PvObservation *observation;
  GRegex *card;
  GRegex *rank;
  const char *floor; /* the end of the last device name, past which nothing looks back */
  const char *at;
} Scanner;

static void
back_over_blanks (Scanner *self)
{
  while (self->at > self->floor && g_ascii_isspace (self->at[-1]))
    self->at--;
}

static gboolean
back_over (Scanner *self, const char *text)
{
  gsize length = strlen (text);

  back_over_blanks (self);
  if ((gsize) (self->at - self->floor) < length || memcmp (self->at - length, text, length) != 0)
    return FALSE;
  self->at -= length;
  return TRUE;
}

static const char *
back_over_word (Scanner *self, const char *stops)
{
  const char *end = self->at;

  while (self->at > self->floor && !strchr (stops, self->at[-1]))
    self->at--;
  while (self->at < end && strchr ("#>", *self->at))
    self->at++;
  return pv_arena_strndup (self->observation->arena, self->at, (gsize) (end - self->at));
}

static gboolean
is_at_start_of_message (const Scanner *self)
{
  const char *at = self->at;

  while (at > self->floor && strchr (" \t#>\"", at[-1]))
    at--;
  return at == self->floor || strchr ("\r\n]|", at[-1]);
}

static void
add_sighting (Scanner *self, PvSighting sighting, const char *device)
{
  sighting.device = pv_observation_add_device (self->observation, device);
  if (sighting.device)
    g_array_append_val (self->observation->sightings, sighting);
}

/* "Executing op OP in device ", "NAME: (OP): ", "NAME: (OP)" or "NAME: ". */
static void
read_what_precedes (Scanner *self, const char *device)
{
  PvSighting sighting = { .name = "", .op = "", .length = PV_UNKNOWN };
  gboolean has_colon;

  if (back_over (self, " in device"))
    {
      sighting.op = back_over_word (self, NOT_IN_NAMES);
      if (back_over (self, "Executing op"))
        add_sighting (self, sighting, device);
      return;
    }

  has_colon = back_over (self, ":");
  if (back_over (self, ")"))
    {
      sighting.op = back_over_word (self, NOT_IN_NAMES "(");
      has_colon = back_over (self, "(") && back_over (self, ":");
    }
  sighting.name = has_colon ? back_over_word (self, NOT_IN_NAMES) : "";
  if (sighting.name[0] && (sighting.op[0] || is_at_start_of_message (self)))
    add_sighting (self, sighting, device);
}

static const char *
keep_capture (Scanner *self, const GMatchInfo *match, int group)
{
  return pv_arena_keep (self->observation->arena, g_match_info_fetch (match, group), g_free);
}

/* Of the line that the scanner is on. */
static const char *
read_rank (Scanner *self)
{
  g_autoptr (GMatchInfo) match = NULL;
  const char *start = self->at;

  while (start > self->floor && !strchr ("\r\n", start[-1]))
    start--;
  if (!g_regex_match_full (self->rank, start, self->at - start, 0, 0, &match, NULL))
    return "";
  return keep_capture (self, match, 1);
}

static gboolean
has_card (const GArray *cards, const PvCardSighting *card)
{
  for (guint i = 0; i < cards->len; i++)
    {
      const PvCardSighting *known = &g_array_index (cards, PvCardSighting, i);

      if (known->device == card->device && g_str_equal (known->process, card->process)
          && g_str_equal (known->index, card->index) && g_str_equal (known->bus, card->bus))
        return TRUE;
    }
  return FALSE;
}

static void
read_card (Scanner *self, const char *device, const char *end)
{
  GArray *cards = self->observation->cards;
  g_autofree char *rest = g_strndup (end, MAX_CARD_LINE);
  g_autoptr (GMatchInfo) match = NULL;
  PvCardSighting card = { .device = device };

  if (!device || cards->len == MAX_CARDS || !g_regex_match (self->card, rest, G_REGEX_MATCH_ANCHORED, &match))
    return;

  card.process = read_rank (self);
  card.index = keep_capture (self, match, 1);
  card.model = keep_capture (self, match, 2);
  card.bus = keep_capture (self, match, 3);
  if (!has_card (cards, &card))
    g_array_append_val (cards, card);
}

/* XLA's devices are in the table whether or not anything can go there. */
static void
read_device (Scanner *self, const char *end)
{
  g_autofree char *device = g_strndup (self->at, (gsize) (end - self->at));
  gboolean is_listed = g_str_has_prefix (end, " -> ") || g_str_has_prefix (end, " -&gt; ")
                       || back_over (self, "Created device")
                       || back_over (self, "Created TensorFlow device (");

  if (!is_listed)
    read_what_precedes (self, device);
  else if (!strstr (device, "XLA_"))
    read_card (self, pv_observation_add_device (self->observation, device), end);
  self->floor = end;
}

static gboolean
is_same_line (const PvSighting *a, const PvSighting *b)
{
  return g_str_equal (a->name, b->name) && g_str_equal (a->op, b->op) && a->device == b->device;
}

/* Whether the nearest other line in that direction is of a node that does work. A terminal shows each line
 * twice, once from each stream. */
static gboolean
has_working_neighbour (const GArray *sightings, guint index, int direction)
{
  const PvSighting *all = (const PvSighting *) sightings->data;
  gint64 other = (gint64) index + direction;

  if (other >= 0 && other < sightings->len && is_same_line (&all[other], &all[index]))
    other += direction;
  return other >= 0 && other < sightings->len && all[other].name[0] && !g_str_equal (all[other].op, "_Arg")
         && !g_str_equal (all[other].op, "_Retval");
}

/* An eager op first logs a graph of its own, where it is named after its type and is alone among its
 * arguments and results. The line that says that it runs takes the place of that one. */
static void
drop_eager_graphs (GArray *sightings)
{
  g_autoptr (GHashTable) eager_ops = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) all = g_array_copy (sightings);

  for (guint i = 0; i < all->len; i++)
    if (!g_array_index (all, PvSighting, i).name[0])
      g_hash_table_add (eager_ops, (gpointer) g_array_index (all, PvSighting, i).op);

  g_array_set_size (sightings, 0);
  for (guint i = 0; i < all->len; i++)
    {
      const PvSighting *sighting = &g_array_index (all, PvSighting, i);
      gboolean is_named_after_eager_op = sighting->name[0] && g_str_equal (sighting->name, sighting->op)
                                         && g_hash_table_contains (eager_ops, sighting->op);

      if (!is_named_after_eager_op || has_working_neighbour (all, i, -1) || has_working_neighbour (all, i, 1))
        g_array_append_vals (sightings, sighting, 1);
    }
}

static void
read_refusals (PvObservation *self, const char *text)
{
  pv_refusals_read (text, self->refusals);
  for (guint i = 0; i < self->refusals->len; i++)
    {
      const PvRefusal *refusal = self->refusals->pdata[i];

      for (guint k = 0; k < refusal->available->len; k++)
        pv_observation_add_device (self, refusal->available->pdata[k]);
    }
}

/* The last of each stays. Eager ops are counted every time. */
static void
drop_repeats (GArray *sightings)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint first_kept = sightings->len;

  for (guint i = sightings->len; i-- > 0;)
    {
      PvSighting sighting = g_array_index (sightings, PvSighting, i);

      if (!sighting.name[0]
          || g_hash_table_add (seen, g_strjoin (" ", sighting.name, sighting.op, sighting.device, NULL)))
        g_array_index (sightings, PvSighting, --first_kept) = sighting;
    }
  g_array_remove_range (sightings, 0, first_kept);
}

gboolean
pv_observation_add_log (PvObservation *self, GBytes *content, GError **error)
{
  g_autoptr (GRegex) device = g_regex_new (DEVICE_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) card = g_regex_new (CARD_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) rank = g_regex_new (RANK_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autofree char *text = pv_observation_dup_log_text (content, error);
  g_autoptr (GMatchInfo) match = NULL;
  Scanner scanner = { .observation = self, .card = card, .rank = rank };
  int start, end;

  if (!text)
    return FALSE;

  scanner.floor = text;
  for (g_regex_match (device, text, 0, &match); g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      g_match_info_fetch_pos (match, 0, &start, &end);
      scanner.at = text + start;
      read_device (&scanner, text + end);
    }
  drop_eager_graphs (self->sightings);
  drop_repeats (self->sightings);
  read_refusals (self, text);
  return TRUE;
}
