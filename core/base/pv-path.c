#include "core/base/pv-path.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LINKS_FOLLOWED 40

char *
pv_path_dup_absolute (const char *path)
{
  g_autofree char *framed = g_strconcat ("/", path, "/", NULL);
  const char *last_ascent = g_strrstr (framed, "/../");
  g_autofree char *head = NULL;
  g_autofree char *real_head = NULL;

  if (!last_ascent)
    return g_canonicalize_filename (path, NULL);

  head = g_strndup (path, (gsize) (last_ascent - framed) + strlen (".."));
  real_head = realpath (head, NULL);
  if (!real_head)
    return g_canonicalize_filename (path, NULL);

  path += strlen (head);
  return g_canonicalize_filename (path + strspn (path, "/"), real_head);
}

/* realpath() gives up at the first name that does not exist. */
static char *
follow_links (const char *path, guint n_links_left)
{
  g_autofree char *absolute = pv_path_dup_absolute (path);
  g_autofree char *real = realpath (absolute, NULL);
  g_autofree char *folder = g_path_get_dirname (absolute);
  g_autofree char *name = g_path_get_basename (absolute);
  g_autofree char *real_folder = NULL;
  g_autofree char *link = NULL;
  g_autofree char *linked = NULL;

  if (real)
    return g_steal_pointer (&real);

  real_folder = follow_links (folder, n_links_left);
  link = g_file_read_link (absolute, NULL);
  if (!link || n_links_left == 0)
    return g_build_filename (real_folder, name, NULL);

  linked = g_path_is_absolute (link) ? g_strdup (link) : g_build_filename (real_folder, link, NULL);
  return follow_links (linked, n_links_left - 1);
}

char *
pv_path_dup_real (const char *path)
{
  return follow_links (path, MAX_LINKS_FOLLOWED);
}

static GStrv
split_names (const char *absolute)
{
  return g_strsplit (g_path_skip_root (absolute), G_DIR_SEPARATOR_S, -1);
}

char *
pv_path_dup_relative (const char *path, const char *folder)
{
  g_auto (GStrv) to = split_names (path);
  g_auto (GStrv) from = split_names (folder);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) steps = NULL;
  guint n_shared = 0;

  while (from[n_shared] && g_strcmp0 (from[n_shared], to[n_shared]) == 0)
    n_shared++;
  for (guint i = n_shared; from[i]; i++)
    g_strv_builder_add (builder, "..");
  g_strv_builder_addv (builder, (const char **) to + n_shared);

  steps = g_strv_builder_end (builder);
  return steps[0] ? g_build_filenamev (steps) : g_strdup (".");
}

gboolean
pv_path_climbs (const char *way)
{
  return g_str_equal (way, "..") || g_str_has_prefix (way, "../");
}

gboolean
pv_path_is_same (const char *a, const char *b)
{
  GStatBuf of_a;
  GStatBuf of_b;

  if (g_stat (a, &of_a) != 0 || g_stat (b, &of_b) != 0)
    return FALSE;
  return of_a.st_dev == of_b.st_dev && of_a.st_ino == of_b.st_ino;
}

gboolean
pv_path_is_within (const char *path, const char *folder)
{
  g_autofree char *real_path = pv_path_dup_real (path);
  g_autofree char *real_folder = pv_path_dup_real (folder);
  g_autofree char *way = pv_path_dup_relative (real_path, real_folder);

  return !pv_path_climbs (way);
}

gboolean
pv_path_is_taken (const char *path)
{
  GStatBuf status;

  return g_lstat (path, &status) == 0;
}
