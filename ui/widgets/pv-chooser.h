/* File choosers that do not block, and that close with their window. */
#pragma once

#include <gtk/gtk.h>

#include "core/base/pv-file.h"

typedef void (*PvChosenFunc) (GtkWidget *parent, GFile *file);

/* Asks for a file to open, and calls @func unless the user cancels. @kinds is static, and ends in one without
 * a name. @near, which may be NULL, is a file in the folder to start in. */
void pv_choose_to_open (GtkWidget *parent, const char *title, const PvFileKind *kinds, GFile *near,
                        PvChosenFunc func);

/* Asks for a folder, and calls @func unless the user cancels. @near, which may be NULL, is a file in the
 * folder to start in. */
void pv_choose_folder (GtkWidget *parent, const char *title, GFile *near, PvChosenFunc func);

/* Asks for a file to write, and calls @func unless the user cancels. It suggests the name of @near, which may
 * be NULL, with the extension of the first kind. @kinds is static, and ends in one without a name. Each kind
 * has one pattern, "*.ext", and a name that is typed without an extension gets that of the kind on show. The
 * result belongs to GTK. */
GtkFileChooser *pv_choose_to_save (GtkWidget *parent, const char *title, const PvFileKind *kinds, GFile *near,
                                   PvChosenFunc func);
