#include "core/document/pv-source-find.h"

#include <string.h>

#include "core/base/pv-file.h"
#include "core/base/pv-path.h"
#include "core/document/pv-graph-digest.h"

#define MAX_LEVELS_SEARCHED 3
#define MAX_VERSIONS_READ 32

typedef struct
{
  const PvSource *remembered;
  char *digest;         /* of the graph that is wanted */
  char *library_digest; /* NULL unless the document goes by its own graph, having no digest */
  PvSource *alike;      /* the first with that library, whose nodes the user may have edited */
  char *failure;        /* why the first file that was there would not do */
  guint n_versions;     /* at the last place that was tried */
} Search;

static void
clear_search (Search *self)
{
  g_free (self->digest);
  g_free (self->library_digest);
  g_clear_pointer (&self->alike, pv_source_unref);
  g_free (self->failure);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, clear_search)

static Search
start_search (const PvSource *remembered, const PvGraph *graph)
{
  const char *digest = pv_source_get_digest (remembered);
  Search search = { .remembered = remembered };

  if (digest)
    {
      search.digest = g_strdup (digest);
      return search;
    }

  search.digest = pv_graph_dup_digest (graph);
  if (pv_source_is_model (remembered))
    search.library_digest = pv_graph_dup_library_digest (graph);
  return search;
}

/* Users' paths need not be UTF-8. */
static char *G_GNUC_PRINTF (1, 2) say (const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);
  return g_utf8_make_valid (text, -1);
}

static char *
say_missing (const char *location, const char *other_location)
{
  if (other_location && !g_str_equal (location, other_location))
    return say (_ ("The model is missing: it is neither at %s nor at %s."), other_location, location);
  return say (_ ("The model is missing: it is not at %s."), location);
}

static char *
say_replaced (const char *path)
{
  return say (_ ("%s holds another model than the one that this graph came from."), path);
}

static char *
say_unreadable (const GError *failure)
{
  return g_strdup_printf (_ ("The model cannot be read: %s%s"), failure->message,
                          g_str_has_suffix (failure->message, ".") ? "" : ".");
}

static PvSource *
parse_version (const PvSource *remembered, const char *location, const char *path, GBytes *content,
               GError **error)
{
  g_autoptr (GPtrArray) unused = g_ptr_array_new_with_free_func (g_free);
  PvSource *version = NULL;

  if (pv_source_check_content (content, path, error))
    version = pv_source_new (location, path, content, remembered->graph_name, unused, NULL, error);
  pv_file_blame (path, error);
  return version;
}

static PvSource *
read_version (const PvSource *remembered, const char *location, const char *path, GError **error)
{
  g_autofree char *graph_path = NULL;
  g_autoptr (GBytes) content = pv_framework_locate_and_read (path, &graph_path, error);

  if (!content)
    return NULL;
  return parse_version (remembered, location, graph_path, content, error);
}

static gboolean
has_library (const PvSource *version, const char *library_digest)
{
  g_autofree char *digest = pv_graph_dup_library_digest (version->graph);

  return g_str_equal (digest, library_digest);
}

static PvSource *
try_file (Search *self, const char *location, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PvSource) version = read_version (self->remembered, location, path, &error);

  if (!version)
    {
      if (!self->failure)
        self->failure = say_unreadable (error);
      return NULL;
    }

  /* A TensorBoard run beside a checkpoint has the same graph, but leads to no weights. */
  if (self->remembered->digest && version->format->keeps_growing)
    return NULL;
  if (g_str_equal (pv_source_get_digest (version), self->digest))
    return g_steal_pointer (&version);

  if (!self->failure)
    self->failure = say_replaced (path);
  if (!self->alike && self->library_digest && has_library (version, self->library_digest))
    self->alike = g_steal_pointer (&version);
  return NULL;
}

/* Where the file with the graph would be if the model were at @location. */
static char *
dup_moved_path (const PvSource *remembered, const char *location)
{
  g_autofree char *file = NULL;

  if (!remembered->path)
    return g_strdup (location);
  file = pv_path_dup_relative (remembered->path, remembered->location);
  return g_canonicalize_filename (file, location);
}

/* The version that was read goes first. Training deletes old ones, so another of the same graph will do. */
static PvSource *
try_place (Search *self, const char *location, guint max_levels)
{
  g_autofree char *own = dup_moved_path (self->remembered, location);
  g_autoptr (GPtrArray) paths = NULL;
  PvSource *found = NULL;

  self->n_versions = 1;
  if (g_file_test (own, G_FILE_TEST_IS_REGULAR))
    found = try_file (self, location, own);
  if (found)
    return found;

  paths = self->remembered->framework->reading.list_versions (location, max_levels);
  self->n_versions = paths->len;
  for (guint i = 0; i < MIN (paths->len, MAX_VERSIONS_READ) && !found; i++)
    if (!g_str_equal (paths->pdata[i], own))
      found = try_file (self, location, paths->pdata[i]);
  return found;
}

/* For /a/b/model these are "model", "b/model" and "a/b/model" in @folder, as far as they exist. */
static void
add_namesakes (GPtrArray *places, const char *location, const char *folder)
{
  for (gsize i = strlen (location); i > 0; i--)
    if (G_IS_DIR_SEPARATOR (location[i - 1]))
      {
        g_autofree char *place = g_build_filename (folder, location + i, NULL);

        if (g_file_test (place, G_FILE_TEST_EXISTS) && !pv_path_is_same (place, location))
          g_ptr_array_add (places, g_steal_pointer (&place));
      }
}

/* Where a model may have gone, together with a document that knows only its absolute path. */
static GPtrArray *
guess_places (const PvSource *remembered, const char *folder)
{
  GPtrArray *places = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *parent = NULL;

  if (remembered->nearby || !folder)
    return places;
  parent = g_path_get_dirname (folder);
  add_namesakes (places, remembered->location, folder);
  add_namesakes (places, remembered->location, parent);
  return places;
}

static PvSource *
try_places (Search *self, const GPtrArray *guesses, const char *folder)
{
  const PvSource *remembered = self->remembered;
  PvSource *found = NULL;

  if (remembered->nearby)
    found = try_place (self, remembered->nearby, MAX_LEVELS_SEARCHED);
  if (!found && !(remembered->nearby && pv_path_is_same (remembered->nearby, remembered->location)))
    found = try_place (self, remembered->location, MAX_LEVELS_SEARCHED);

  for (guint i = 0; i < guesses->len && !found; i++)
    found = try_place (self, guesses->pdata[i], MAX_LEVELS_SEARCHED);

  /* The document may lie in the model's own folder, which has a new name. */
  if (!found && !self->alike && !remembered->nearby && folder)
    found = try_place (self, folder, 0);
  return found;
}

static gboolean
has_other_weights (const PvSource *remembered, const PvSource *found)
{
  g_autofree char *weights = NULL;

  if (!remembered->weights)
    return FALSE;
  weights = found->framework->reading.dup_weights_digest (found);
  return weights && !g_str_equal (weights, remembered->weights);
}

/* NULL if it is where it was expected. */
static char *
describe_place (const Search *self, const PvSource *found, const GPtrArray *guesses)
{
  const PvSource *remembered = self->remembered;
  const char *expected = remembered->nearby ? remembered->nearby : remembered->location;

  if (!pv_path_is_same (found->location, expected) && (self->failure || !remembered->nearby))
    return say (_ ("The model is not at %s, so the document uses the one at %s."), expected, found->location);
  if (guesses->len > 0)
    return say (_ ("The document uses the model at %s, and not the one at %s."), found->location,
                (const char *) guesses->pdata[0]);
  return NULL;
}

/* NULL if it is surely the one that was read. */
static char *
describe_version (const Search *self, const PvSource *found)
{
  if (found == self->alike)
    return say (
        _ ("The weights come from %s, whose graph differs. Either the document's has been edited, or that is another model."),
        found->path);
  if (has_other_weights (self->remembered, found))
    return say (_ ("The model %s has other weights than it had when the document was saved."), found->path);
  if (!self->remembered->digest && self->n_versions > 1)
    return say (_ ("The document does not say which version of the model it was made from, and uses %s."),
                found->path);
  return NULL;
}

/* Takes @sentence, which may be NULL. */
static void
add_caution (PvSource *found, char *sentence, GPtrArray *notes)
{
  g_autofree char *earlier = NULL;

  if (!sentence)
    return;
  earlier = found->caution;
  found->caution = earlier ? g_strjoin (" ", earlier, sentence, NULL) : g_strdup (sentence);
  g_ptr_array_add (notes, sentence);
}

static PvSource *
find_model (PvSource *remembered, const PvGraph *graph, const char *folder, GPtrArray *notes)
{
  g_autoptr (GPtrArray) guesses = guess_places (remembered, folder);
  g_auto (Search) search = start_search (remembered, graph);
  PvSource *found = try_places (&search, guesses, folder);

  if (!found && search.alike)
    found = pv_source_ref (search.alike);
  if (found && pv_source_is_model (found))
    {
      add_caution (found, describe_place (&search, found, guesses), notes);
      add_caution (found, describe_version (&search, found), notes);
    }
  if (found)
    return found;

  remembered->loss =
      search.failure ? g_strdup (search.failure) : say_missing (remembered->location, remembered->nearby);
  g_ptr_array_add (notes, g_strdup (remembered->loss));
  return pv_source_ref (remembered);
}

/* The document has all that is in such a file, so it is not read before it is needed. */
static void
follow_file (PvSource *remembered, const char *folder)
{
  g_autoptr (GPtrArray) guesses = guess_places (remembered, folder);
  g_autofree char *nearby = g_steal_pointer (&remembered->nearby);
  const char *place = remembered->location;
  char *location;
  char *path;

  if (nearby && g_file_test (nearby, G_FILE_TEST_EXISTS))
    place = nearby;
  else if (guesses->len > 0 && !g_file_test (place, G_FILE_TEST_EXISTS))
    place = guesses->pdata[0];

  location = g_strdup (place);
  path = dup_moved_path (remembered, place);
  g_free (remembered->location);
  g_free (remembered->path);
  remembered->location = location;
  remembered->path = path;
}

/* The search goes on into the parent of the folder, which is known only once the links are followed. */
static char *
dup_folder_to_search (const char *document_path)
{
  g_autofree char *folder = pv_source_dup_document_folder (document_path);

  return pv_path_dup_real (folder);
}

PvSource *
pv_source_find (PvSource *remembered, const PvGraph *graph, const char *document_path, GPtrArray *notes)
{
  g_autofree char *folder = document_path ? dup_folder_to_search (document_path) : NULL;

  if (pv_source_is_model (remembered))
    return find_model (remembered, graph, folder, notes);
  follow_file (remembered, folder);
  return pv_source_ref (remembered);
}

PvSource *
pv_source_find_at (const PvSource *known, const PvGraph *graph, const char *location, GPtrArray *notes)
{
  g_auto (Search) search = start_search (known, graph);
  g_autofree char *absolute = pv_path_dup_absolute (location);
  PvSource *found = try_place (&search, absolute, MAX_LEVELS_SEARCHED);

  if (!found && search.alike)
    found = pv_source_ref (search.alike);
  if (found)
    add_caution (found, describe_version (&search, found), notes);
  return found;
}

char *
pv_source_dup_loss (const PvSource *self)
{
  if (!pv_source_is_model (self))
    return NULL;
  if (self->loss)
    return g_strdup (self->loss);
  if (self->path && !g_file_test (self->path, G_FILE_TEST_IS_REGULAR))
    return say_missing (self->path, NULL);
  return NULL;
}

static gboolean
has_same_graph (const PvSource *a, const PvSource *b)
{
  return g_str_equal (pv_source_get_digest (a), pv_source_get_digest (b));
}

gboolean
pv_source_is_also_at (const PvSource *self, const char *path)
{
  g_autoptr (PvSource) other = NULL;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return FALSE;
  other = read_version (self, path, path, NULL);
  return other && has_same_graph (other, self);
}

/* NULL if the file still has the same graph. */
static char *
dup_change (const PvSource *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) content = pv_file_read (self->path, &error);
  g_autoptr (PvSource) version = NULL;

  if (!content)
    return say_unreadable (error);
  if (g_bytes_equal (content, self->content))
    return NULL;

  version = parse_version (self, self->location, self->path, content, &error);
  if (!version)
    return say_unreadable (error);
  if (!has_same_graph (version, self))
    return say_replaced (self->path);
  return NULL;
}

gboolean
pv_source_check_model (const PvSource *self, GError **error)
{
  g_autofree char *loss = pv_source_dup_loss (self);

  if (!loss && pv_source_is_model (self) && self->path)
    loss = dup_change (self);
  if (!loss)
    return TRUE;
  return pv_fail (error, PV_ERROR_FILE,
                  _ ("%s Name the model to use with --model, or in the window with Locate the Model."), loss);
}
