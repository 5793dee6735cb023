/* New parts for a folder, which are gathered out of sight and then take the place of the old ones all at
 * once. Whatever fails, and even if the process is killed, the folder never holds old and new parts together.
 * What else it holds is kept. Errors name the files as they would be called in the end. Any thread. */
#pragma once

#include <glib.h>

typedef struct PvFolderDraft PvFolderDraft;

/* An empty draft, owned by the caller, for the folder at @path. That need not exist, nor those above it. */
PvFolderDraft *pv_folder_draft_new (const char *path, GError **error);

/* Throws away what has not been committed, and what has been replaced. */
void pv_folder_draft_free (PvFolderDraft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvFolderDraft, pv_folder_draft_free)

/* Adds the part @name: a file with this @content. */
gboolean pv_folder_draft_write (PvFolderDraft *self, const char *name, GBytes *content, GError **error);

/* Adds the part @name: a copy of the file or folder at @original. */
gboolean pv_folder_draft_copy (PvFolderDraft *self, const char *name, const char *original, GError **error);

/* @parts are the names of all that is replaced or removed, and end in NULL. Where the file system cannot
 * exchange two folders, the old parts leave one by one in this order, and the new ones then arrive in the
 * opposite order. So name first the part without which the others mean nothing. */
gboolean pv_folder_draft_commit (PvFolderDraft *self, const char *const *parts, GError **error);

/* Whether @name is that of a draft's own hidden folder. */
gboolean pv_folder_draft_is_named (const char *name);
